import { distance } from "fastest-levenshtein";
import { isNumeric, isTemporal, type Column } from "../../language/sql/catalog";
import { isSymbol, isWord, unquote, type Token } from "../../language/sql/tokens";

// SQLite reads a double-quoted name that matches no column as text, so `"Nmae" IS NULL` is quietly never true.
// People also write `status = "paid"` on purpose. Where the token stands tells the two apart.

const EQUALITY = ["=", "==", "<>", "!="];
const ORDERING = ["<", "<=", ">", ">="];
const ARITHMETIC = ["+", "-", "*", "/", "%", "&", "|", ".", "(", "->", "->>"];
const TESTS = ["is", "isnull", "notnull", "not", "in", "like", "glob", "regexp", "match", "between"];
const BEFORE_TEXT = ["like", "glob", "regexp", "match", "escape", "between", "then", "else"];
const TEXT_FIRST = [
  "strftime",
  "printf",
  "format",
  "concat_ws",
  "json_object",
  "like",
  "glob",
  "regexp",
  "values",
  "in",
];
const TAKE_A_TIME = ["date", "time", "datetime", "julianday", "unixepoch"];
const NOT_CALLS = ["select", "where", "on", "and", "or", "not", "by", "having", "when", "then", "else", "as", "over"];

export function isDoubleQuoted(token: Token): boolean {
  return token.kind === "quoted" && token.text.startsWith('"') && !token.unclosed;
}

/** Puts the tokens in quotes that can only mean a name. Every offset stays as it was. */
export function withStrictQuotes(sql: string, tokens: readonly Token[]): string {
  let strict = "";
  for (const token of tokens) {
    const name = unquote(token);
    const bracketed = name.includes("]") ? token.text : `[${name}]`;
    strict += sql.slice(strict.length, token.start);
    strict += (name.includes("`") ? bracketed : `\`${name}\``).padEnd(token.text.length);
  }
  return strict + sql.slice(strict.length);
}

/** The double-quoted tokens that have to name a column: all but those that read as deliberate text. */
export function meantAsNames(tokens: readonly Token[], columns: readonly Column[]): Token[] {
  const names: Token[] = [];
  const brackets: Bracket[] = [{ inBetween: false, cases: [] }];
  tokens.forEach((token, at) => {
    const bracket = brackets.at(-1)!;
    if (isDoubleQuoted(token)) {
      const text = unquote(token);
      const isText = standsAsText(tokens, at, bracket, columns) && !columns.some(({ name }) => isSlipFor(text, name));
      if (!isText) names.push(token);
    }
    if (isSymbol(token, "(")) brackets.push({ caller: tokens[at - 1], inBetween: false, cases: [] });
    else if (isSymbol(token, ")") && brackets.length > 1) brackets.pop();
    else if (isWord(token, "select")) bracket.caller = undefined;
    else if (isWord(token, "case")) bracket.cases.push(!isWord(tokens[at + 1], "when"));
    else if (isWord(token, "end")) bracket.cases.pop();
    else if (isWord(token, "between")) bracket.inBetween = true;
    else if (isWord(tokens[at - 1], "and")) bracket.inBetween = false;
  });
  return names;
}

interface Bracket {
  /** The token before the opening parenthesis, unless this holds a subquery. */
  caller?: Token;
  inBetween: boolean;
  /** For each open CASE, whether it compares one value with each WHEN. */
  readonly cases: boolean[];
}

function standsAsText(tokens: readonly Token[], at: number, bracket: Bracket, columns: readonly Column[]): boolean {
  const [left, before, after] = [tokens[at - 2], tokens[at - 1], tokens[at + 1]];
  const text = unquote(tokens[at]!);
  const isWordy = /^[\p{L}_].{2}/u.test(text);
  if (isAnyOf(after, ARITHMETIC)) return false;
  if (isSymbol(before, "||") || isSymbol(after, "||")) return !/^[\p{L}_].*[\p{L}\p{N}]$/u.test(text);
  if (isAnyOf(after, [...EQUALITY, ...ORDERING]) || isWord(after, ...TESTS)) return false;

  const followsLiteral = (left?.kind === "string" || left?.kind === "number") && !isAnyOf(tokens[at - 3], ARITHMETIC);
  if (isAnyOf(before, EQUALITY) || isWord(before, "is"))
    return !followsLiteral && !(isWordy && holdsNoWords(left, columns));
  if (isAnyOf(before, ORDERING)) return !followsLiteral && !isWordy;
  if (isAnyOf(before, ["->", "->>"])) return true;
  if (isWord(before, "not")) return isWord(left, "is");
  if (isWord(before, "between") || (isWord(before, "and") && bracket.inBetween)) return !isWordy;
  if (isWord(before, "when")) return bracket.cases.at(-1) === true;
  if (isWord(before, ...BEFORE_TEXT)) return !followsLiteral || isWord(before, "then", "else", "escape");

  const { caller } = bracket;
  if (isSymbol(before, ",")) return caller?.kind === "word" && !isWord(caller, ...NOT_CALLS);
  if (!isSymbol(before, "(")) return false;
  return isWord(caller, ...TEXT_FIRST) || (isWord(caller, ...TAKE_A_TIME) && /^(now$|\d)/i.test(text));
}

/** Nobody compares a number or a date with a word on purpose. */
function holdsNoWords(token: Token | undefined, columns: readonly Column[]): boolean {
  const named = columns.filter(({ name }) => token && name.toLowerCase() === unquote(token).toLowerCase());
  return named.length > 0 && named.every(({ kind }) => isNumeric(kind) || isTemporal(kind));
}

/** Stricter than a did-you-mean, because it turns valid SQL into an error: "paid" is no slip for `id`. */
function isSlipFor(text: string, column: string): boolean {
  const [typed, name] = [text.toLowerCase(), column.toLowerCase()];
  if (typed.length < 4 || typed === name || Math.abs(typed.length - name.length) > 2) return false;
  const edits = distance(typed, name);
  const isSwap = edits === 2 && [...typed].sort().join("") === [...name].sort().join("");
  return isSwap || edits <= Math.min(2, Math.floor(typed.length / 5));
}

function isAnyOf(token: Token | undefined, symbols: readonly string[]): boolean {
  return token?.kind === "symbol" && symbols.includes(token.text);
}
