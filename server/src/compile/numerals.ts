// Columns of text that SQL takes for numbers, on an engine that lets it.
import { opensOperand } from "../sql/scopes/words";
import { codeTokens, isSymbol, isWord, type Token } from "../sql/tokens";
import { MappedText } from "../text/mapped";
import { Operands } from "./operands";
import type { Stretch } from "./quotients";
import { columnReferences } from "./references";
import type { RowsSql } from "./rows-sql";

const ORDERS = /^[<>]=?$/;
const ARITHMETIC = /^[-+*/%]$/;
const TAKES_A_NUMBER = ["sum", "total", "avg", "abs", "round"];
const GIVES_A_NUMBER = [...TAKES_A_NUMBER, "count", "length"];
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
    const bounds = boundsOn(tokens, first, next);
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

/** The numbers, written or computed, that the name in this range of tokens is put in order with. */
function boundsOn(tokens: readonly Token[], first: number, next: number): Stretch[] {
  if (isOperator(tokens[first - 1]) || isOperator(tokens[next])) return [];
  if (ORDERS.test(tokens[next]?.text ?? "")) return new Terms(tokens).numberFrom(next + 1);
  if (ORDERS.test(tokens[first - 1]?.text ?? "")) return new Terms(tokens).numberBefore(first - 1);
  const between = isWord(tokens[next], "not") ? next + 1 : next;
  if (!isWord(tokens[between], "between")) return [];
  const terms = new Terms(tokens);
  const and = terms.end(between + 1);
  return and && isWord(tokens[and], "and") ? [between + 1, and + 1].flatMap((at) => terms.numberFrom(at)) : [];
}

function isOperator(token: Token | undefined): boolean {
  return ARITHMETIC.test(token?.text ?? "") || isSymbol(token, "||");
}

/** A term is one side of a comparison: operands, and the operators between them. */
class Terms extends Operands {
  end(start: number): number | undefined {
    let end = this.operandEnd(start);
    while (end !== undefined && isOperator(this.all[end])) end = this.operandEnd(end + 1);
    return end;
  }

  /** Empty unless the term that starts here is surely a number. */
  numberFrom(start: number): Stretch[] {
    const end = this.end(start);
    const [first, last] = [this.all[start], this.all[(end ?? 0) - 1]];
    return end && first && last && this.isNumber(start, end) ? [{ start: first.start, end: last.end }] : [];
  }

  numberBefore(end: number): Stretch[] {
    for (let start = end - 1; start >= 0; start--) {
      const previous = this.all[start - 1];
      if (opensOperand(previous) && !isOperator(previous) && this.end(start) === end) return this.numberFrom(start);
    }
    return [];
  }

  private isNumber(start: number, end: number): boolean {
    const { all, tokens } = this;
    if (tokens.findAll(start, end, (at) => ARITHMETIC.test(all[at]?.text ?? "")).length > 0) return true;
    if (this.operandEnd(start) !== end) return false;
    if (!isSymbol(all[start], "(")) {
      return all[start]?.kind === "number" || (isWord(all[start], ...GIVES_A_NUMBER) && isSymbol(all[start + 1], "("));
    }
    return this.numberFrom(isWord(all[start + 1], "select") ? start + 2 : start + 1).length > 0;
  }
}
