import { TokenList } from "../sql/scopes/token-list";
import { codeTokens, type DialectName, isSymbol, isWord } from "../sql/tokens";
import { mapped, MappedText } from "../text/mapped";

const BEFORE_A_CONDITION = ["where", "having", "qualify", "on", "when", "and", "or", "not"];
const IN_NO_PLAIN_OPERAND = ["select", "case", "then", "else", "end", "between", "is", "like", "by"];

/** One NULL among a subquery's values makes `NOT IN` true for no row. This makes it true for each value that is absent. */
export function ignoringNullMembers(sql: MappedText, dialect: DialectName): MappedText {
  if (!/\bnot\s+in\b/i.test(sql.text)) return sql;
  const tokens = new TokenList(codeTokens(sql.text, dialect));
  const { all } = tokens;
  const parts: (MappedText | string)[] = [];
  let copied = 0;
  for (const [at, not] of all.entries()) {
    if (!isWord(not, "not") || !isWord(all[at + 1], "in") || !tokens.startsQuery(at + 3)) continue;
    const start = operandBefore(at, tokens);
    const end = all[tokens.closerOf(at + 2) ?? -1]?.end;
    if (start === undefined || end === undefined || start < copied) continue;
    const [test, operand] = [sql.slice(start, end), sql.slice(start, not.start).trim()];
    parts.push(sql.slice(copied, start), mapped`coalesce(${test}, CASE WHEN (${operand}) IS NOT NULL THEN TRUE END)`);
    copied = end;
  }
  return MappedText.join([...parts, sql.slice(copied)]);
}

/** Where the single value starts that ends at this token. Undefined when that is not certain, or its NULL is dealt with. */
function operandBefore(end: number, tokens: TokenList): number | undefined {
  const { all } = tokens;
  let start = end;
  for (let depth = 0; start > 0; start--) {
    const token = all[start - 1];
    if (isSymbol(token, ")")) depth++;
    else if (isSymbol(token, "(") && depth-- === 0) break;
    if (depth > 0) continue;
    if (isWord(token, ...BEFORE_A_CONDITION)) break;
    if (isWord(token, ...IN_NO_PLAIN_OPERAND) || /^[,<>=!]+$/.test(token?.text ?? "")) return undefined;
  }
  const isComma = (at: number): boolean => isSymbol(all[at], ",");
  const isList = isSymbol(all[start], "(") && tokens.findAll(start + 1, tokens.after(start) - 1, isComma).length > 0;
  const isRow = isList || isWord(all[start], "row");
  return start === end || isRow || isWord(all[start - 2], "coalesce") ? undefined : all[start]?.start;
}
