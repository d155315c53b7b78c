import { isUsedAsNumber, isUsedAsText } from "../compile/numerals";
import { columnIn, columnReferences } from "../compile/references";
import type { RowsSql } from "../compile/rows-sql";
import { columnOperand } from "../compile/values";
import type { Measurement } from "../judge/types";
import { isBuiltIn } from "../model/policy";
import type { Rule, Sql } from "../model/types";
import type { ScanRequest } from "../plan/scans";
import { type Column, isNumeric } from "../sql/catalog";
import { codeTokens, isSymbol, isWord, type Token } from "../sql/tokens";
import { mapped } from "../text/mapped";
import { counted } from "../text/prose";
import { countTrue } from "./counting";
import type { Reading } from "./kind";
import { unlessOdd } from "./odd-cells";

// A stray is NaN, or on SQLite text, in a numeric column. Engines sort it above every number, and SQLite sums it as 0.
// So is a word in a column of text that SQL takes for numbers.

export interface Stray {
  readonly column: string;
  /** True in the rows where the column holds one. */
  readonly test: string;
}

export interface StrayCount extends Stray {
  readonly scan: ScanRequest;
}

const ORDERS_OR_ADDS = /^([-+*/%<>]|[<>]=|between)$/i;
const FINDS_STRAYS = ["isnan", "is_nan", "isfinite", "is_finite", "typeof"];

/**
 * The columns that may hold strays, among those that SQL `names` or `computes` with. Built-in templates, and SQL that
 * tests a column for strays, have looked at them already.
 */
export function straysIn(sql: Sql | undefined, rows: RowsSql, use: "names" | "computes"): Stray[] {
  const { table, dialect } = rows;
  const testOf = (column: Column): string | undefined => {
    if (column.kind === "text") return dialect.looseText?.isWord(columnOperand(column, dialect));
    return isNumeric(column.kind) ? dialect.strayNumber(columnOperand(column, dialect)) : undefined;
  };
  if (!sql || isBuiltIn(sql) || !table || table.typeless || !table.columns.some(testOf)) return [];
  const testedByMacros = new Set<string>();
  const expanded = rows.expandUnfiltered(sql, (operand) => testedByMacros.add(operand));
  const { text } = expanded;
  const ifWritten = (token: Token | undefined): Token | undefined =>
    token && expanded.slice(token.start, token.end).pieces.some(({ verbatim }) => verbatim) ? token : undefined;
  const tokens = codeTokens(text, dialect.name);
  const places = new Map(tokens.map(({ start }, at) => [start, at]));
  const [used, tested] = [new Map<string, string>(), new Set<string>()];
  for (const found of columnReferences(text, rows)) {
    const column = columnIn(table, found);
    const test = column && testOf(column);
    if (!column || !test) continue;
    const first = places.get(found.reference.start) ?? 0;
    const next = first + found.reference.parts.length * 2 - 1;
    const before = tokens.slice(Math.max(0, first - 2), first).reverse();
    const after = tokens.slice(next, next + 2);
    const name = text.slice(found.reference.start, found.reference.end);
    if (column.kind === "text") {
      if (isUsedAsText(tokens, next)) tested.add(column.name);
      else if (isUsedAsNumber(tokens, first, next) && ifWritten(tokens[next] ?? tokens[first - 1]))
        used.set(column.name, test);
    } else if (testedByMacros.has(name) || testsForStrays(ifWritten(before[1]), ifWritten(after[1])))
      tested.add(column.name);
    else if (use === "names" || computes(before, after))
      used.set(column.name, unlessOdd(mapped`${test}`, false, rows).text);
  }
  return [...used].flatMap(([column, test]) => (tested.has(column) ? [] : { column, test }));
}

/** For a measure that judges no single rows. Each count shares the dataset's scan. */
export function strayCounts(sql: Sql | undefined, rows: RowsSql): StrayCount[] {
  const strays = [sql, rows.scope.where].flatMap((each) => straysIn(each, rows, "computes"));
  return [...new Map(strays.map((stray) => [stray.column, stray])).values()].map((stray) => ({
    ...stray,
    scan: { rows, aggregates: [countTrue(mapped`${stray.test}`, rows.dialect)] },
  }));
}

/** The rows with strays are unknown, and do to the result what `nulls` says. */
export function withStrays(
  measurement: Measurement,
  found: readonly { readonly column: string; readonly count: number }[],
  { nulls }: Rule,
): Measurement {
  const clauses = found
    .filter(({ count }) => count > 0)
    .map(({ column, count }) => `${column} is not a number in ${counted(count, "row")}`);
  if (clauses.length === 0) return measurement;
  if (nulls === "fail") return { ...measurement, verdict: { outcome: "fail", message: clauses.join("; ") } };
  const list = nulls === "warn" ? "doubts" : "notes";
  return { ...measurement, [list]: [...(measurement[list] ?? []), ...clauses] };
}

/** Says which of the columns that a metric reads keep it from being a finite number. */
export async function nameNonNumbers(columns: readonly Column[], { rows, planner }: Reading): Promise<string> {
  const readable = columns.filter(({ kind }) => isNumeric(kind) || kind === "text");
  const clauses = await Promise.all(
    readable.map(async (column) => {
      const operand = columnOperand(column, rows.dialect);
      const aggregates = [mapped`count(${operand.sql})`, mapped`count(${rows.macro("amount", operand)})`];
      const [values = 0, numbers = 0] = (await planner.ask({ rows, aggregates })).map(({ cell }) => Number(cell));
      // Text that holds no numeral at all is more likely a label that the metric filters by.
      const isLabel = column.kind === "text" && numbers === 0 && readable.length > 1;
      return values === numbers || isLabel
        ? []
        : `"${column.name}" holds text, NaN or an infinity in place of a number in ${counted(values - numbers, "row")}.`;
    }),
  );
  return clauses.flat().join(" ");
}

/** By the call that a column stands in, or the value that it is compared with. */
function testsForStrays(call: Token | undefined, compared: Token | undefined): boolean {
  return isWord(call, ...FINDS_STRAYS) || compared?.text.toLowerCase() === "'nan'";
}

/** Counting a value, or asking whether it equals another, is right for a stray too. */
function computes([previous, call]: readonly Token[], [next, second]: readonly Token[]): boolean {
  if (isWord(next, "is", "in") || /^(=|<>|!=)$/.test(next?.text ?? ""))
    return ORDERS_OR_ADDS.test(previous?.text ?? "");
  if (isSymbol(previous, "(")) return !isWord(call, "count", "using");
  const isOperand = [previous, isWord(next, "not") ? second : next].some((token) =>
    ORDERS_OR_ADDS.test(token?.text ?? ""),
  );
  return (
    isOperand ||
    isWord(previous, "then", "else") ||
    isSymbol(next, "::") ||
    (isWord(previous, "by") && isWord(call, "order"))
  );
}
