// Division by zero is an error on some engines. On the others it is NULL or an infinity, which a rule could pass on.
import { isBuiltIn } from "../model/policy";
import type { Sql } from "../model/types";
import { codeTokens, isSymbol, isWord } from "../sql/tokens";
import { mapped, MappedText } from "../text/mapped";
import { writtenSlash } from "./division";
import { Operands } from "./operands";
import type { RowsSql } from "./rows-sql";

const POWERS = /^(\^|\*\*)$/;

/** A condition that is unknown where it would pass only because a division by zero gave an infinity or NaN. */
export function doubtingZeroDivisors(condition: MappedText, sql: Sql, failsWhen: boolean, rows: RowsSql): MappedText {
  if (rows.dialect.divisionByZero !== "infinity") return condition;
  const withNulls = replaceDivisors(condition, sql, rows, (divisor) => mapped`nullif(${divisor}, 0)`);
  // With the first form, a row that fails on its infinity still fails.
  return withNulls ? mapped`(${condition}) ${failsWhen ? "OR" : "AND"} (${withNulls})` : condition;
}

/** Rewrites each divisor that a user wrote and that may be zero. Undefined when there is none. */
export function replaceDivisors(
  expanded: MappedText,
  sql: Sql,
  rows: RowsSql,
  replace: (divisor: MappedText) => MappedText,
): MappedText | undefined {
  if (isBuiltIn(sql) || !sql.source.text.includes("/")) return undefined;
  const tokens = codeTokens(expanded.text, rows.dialect.name);
  const operands = new Operands(tokens);
  const parts: MappedText[] = [];
  let copied = 0;
  for (const [at, slash] of tokens.entries()) {
    if (slash.start < copied || !isSymbol(slash, "/") || !writtenSlash(slash, expanded, sql)) continue;
    let end = operands.operandEnd(at + 1);
    while (end !== undefined && POWERS.test(tokens[end]?.text ?? "")) end = operands.operandEnd(end + 1);
    const [first, last] = [tokens[at + 1], tokens[(end ?? 0) - 1]];
    if (end === undefined || !first || !last) continue;
    const isNeverZero = first === last && first.kind === "number" && Number(first.text) !== 0;
    const goesOn = /^([[.!]|->>?)$/.test(tokens[end]?.text ?? "") || isWord(tokens[end], "collate");
    if (isNeverZero || goesOn) continue;
    const divisor = expanded.slice(first.start, last.end);
    parts.push(expanded.slice(copied, first.start), replace(replaceDivisors(divisor, sql, rows, replace) ?? divisor));
    copied = last.end;
  }
  return parts.length > 0 ? MappedText.join([...parts, expanded.slice(copied)]) : undefined;
}
