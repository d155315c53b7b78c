// Columns of text that SQL takes for numbers, on an engine that lets it.
import { isReserved } from "../sql/scopes/words";
import { codeTokens, isSymbol, isWord, type Token } from "../sql/tokens";
import { MappedText } from "../text/mapped";
import { columnReferences } from "./references";
import type { RowsSql } from "./rows-sql";

const ORDERS = /^[<>]=?$/;
const ARITHMETIC = /^[-+*/%]$/;
const TAKES_A_NUMBER = ["sum", "total", "avg", "abs", "round"];
const NUMBER_TYPES = ["real", "float", "double", "numeric", "decimal", "int", "integer", "bigint"];

/** `'1000' > 500` would be compared as text. Numerals are compared by value here, and words, as in `day >= 2026`, are not. */
export function comparingNumerals(sql: MappedText, rows: RowsSql): MappedText {
  const { looseText, name } = rows.dialect;
  if (!looseText || !/[<>]|between/i.test(sql.text)) return sql;
  const tokens = codeTokens(sql.text, name);
  const places = new Map(tokens.map(({ start }, at) => [start, at]));
  const references = columnReferences(sql.text, rows).sort((a, b) => a.reference.start - b.reference.start);
  const parts: (MappedText | string)[] = [];
  let copied = 0;
  for (const { column, reference } of references) {
    const first = places.get(reference.start);
    if (column.origin?.column.kind !== "text" || first === undefined) continue;
    const next = first + reference.parts.length * 2 - 1;
    const bounds = boundsOn(tokens, first, next).map(({ start, end }) => {
      // The sign goes inside, since arithmetic loses the type again.
      const sign = tokens[(places.get(start) ?? 0) - 1];
      return { start: sign && isSymbol(sign, "-") ? sign.start : start, end };
    });
    const from = Math.min(reference.start, ...bounds.map(({ start }) => start));
    const to = Math.max(reference.end, ...bounds.map(({ end }) => end));
    if (bounds.length === 0 || from < copied) continue;
    const typed = bounds.map(({ start, end }, at) => {
      return sql.text.slice(bounds[at - 1]?.end ?? from, start) + looseText.asNumber(sql.text.slice(start, end));
    });
    const byValue = typed.join("") + sql.text.slice(bounds.at(-1)?.end, to);
    const holdsWord = looseText.isWord({ sql: sql.text.slice(reference.start, reference.end) });
    // Where a range ends in something other than a number, its comparison goes on past the bounds.
    const isCutShort = bounds.length === 1 && isWord(tokens[isWord(tokens[next], "not") ? next + 1 : next], "between");
    const either = `CASE WHEN ${holdsWord} THEN ${sql.text.slice(from, to)} ELSE ${byValue} END`;
    parts.push(sql.slice(copied, from), MappedText.standingFor(isCutShort ? byValue : either, sql.locate(from, to)));
    copied = to;
  }
  return MappedText.join([...parts, sql.slice(copied)]);
}

/** Whether the name in this range of tokens stands where only a number makes sense. */
export function isUsedAsNumber(tokens: readonly Token[], first: number, next: number): boolean {
  const [previous, after] = [tokens[first - 1], tokens[next]];
  if ([previous, after].some((token) => ARITHMETIC.test(token?.text ?? ""))) return true;
  // In `sum(email IS NULL)`, the number is the condition.
  const isArgument = isSymbol(previous, "(") && /^[),]$/.test(after?.text ?? "");
  if (isArgument && isWord(tokens[first - 2], ...TAKES_A_NUMBER)) return true;
  if (isWord(tokens[first - 2], "cast") && isWord(tokens[next + 1], ...NUMBER_TYPES)) return true;
  return boundsOn(tokens, first, next).length > 0;
}

/** Whether the name that ends here is compared with text or a pattern, so that the SQL knows of its words. */
export function isUsedAsText(tokens: readonly Token[], next: number): boolean {
  const at = isWord(tokens[next], "not") ? next + 1 : next;
  if (isWord(tokens[at], "like", "glob", "regexp")) return true;
  return tokens[isWord(tokens[at], "in") ? at + 2 : at + 1]?.kind === "string";
}

/** The plain numbers that the name in this range of tokens is put in order with. */
function boundsOn(tokens: readonly Token[], first: number, next: number): Token[] {
  const isOperator = (at: number): boolean => ARITHMETIC.test(tokens[at]?.text ?? "") || isSymbol(tokens[at], "||");
  const pastSign = (at: number): number => (isSymbol(tokens[at], "-") ? at + 1 : at);
  const numberAt = (at: number): Token[] => {
    const token = tokens[at];
    const start = isSymbol(tokens[at - 1], "-") ? at - 1 : at;
    const followsOperand = start < at && (isSymbol(tokens[start - 1], ")") || isOperand(tokens[start - 1]));
    return token?.kind === "number" && !isOperator(at + 1) && !isOperator(start - 1) && !followsOperand ? [token] : [];
  };
  if (isOperator(first - 1) || isOperator(next)) return [];
  if (ORDERS.test(tokens[next]?.text ?? "")) return numberAt(pastSign(next + 1));
  if (ORDERS.test(tokens[first - 1]?.text ?? "")) return numberAt(first - 2);
  const between = isWord(tokens[next], "not") ? next + 1 : next;
  if (!isWord(tokens[between], "between")) return [];
  const low = pastSign(between + 1);
  return isWord(tokens[low + 1], "and") ? [low, pastSign(low + 2)].flatMap(numberAt) : [];
}

function isOperand(token: Token | undefined): boolean {
  return token !== undefined && token.kind !== "symbol" && !isReserved(token);
}
