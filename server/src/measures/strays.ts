import { cached } from "../base/text/groups";
import { mapped } from "../base/text/mapped";
import { counted } from "../base/text/prose";
import type { Expression } from "../compile/expressions/shape";
import { SqlTree } from "../compile/expressions/tree";
import { columnIn } from "../compile/references";
import type { RowsSql } from "../compile/rows-sql";
import { columnOperand, strayNumber } from "../compile/values";
import type { Measurement } from "../judge/types";
import { isBuiltIn } from "../language/model/built-in";
import type { Rule, Sql } from "../language/model/types";
import { type Column, isNumeric } from "../language/sql/catalog";
import type { Reading } from "../plan/reading";
import type { Aggregation } from "../plan/requests";
import { all, type Work } from "../plan/work";
import { countTrue } from "./counting";
import { unlessOdd } from "./odd-cells";
import { blankTests, looseTests, type Mentions, numberTests, type StrayTest, testsForStrays } from "./stray-tests";

// A stray is NaN, or on SQLite text, in a numeric column. Engines sort it above every number, and SQLite sums it as 0.
// So is a word that SQL takes for a number, a truth or a time.

export interface Stray extends StrayTest {
  readonly column: string;
}

/** Those of a measure's SQL and of its rule's `where`, each once. */
export function straysOf(sql: Sql | undefined, rows: RowsSql, use: Mentions["use"]): Stray[] {
  const strays = [...straysIn(sql, rows, use), ...straysIn(rows.scope.where, rows, "computes")];
  return [...new Map(strays.map((stray) => [stray.test, stray])).values()];
}

/**
 * The columns that may hold strays, among those that SQL `names` or `computes` with. Built-in templates, and SQL that
 * tests a column for strays, have looked at them already. A template that only tests for NULL has not.
 */
function straysIn(sql: Sql | undefined, rows: RowsSql, use: Mentions["use"]): Stray[] {
  const { table, dialect } = rows;
  if (!sql || !table || table.typeless) return [];
  const hasNaN = (column: Column): unknown => strayNumber(column, dialect);
  const isOwn = !isBuiltIn(sql);
  if (dialect.looseTypes ? !isOwn && !/ NULL|count\(\$/.test(sql.source.text) : !isOwn || !table.columns.some(hasNaN))
    return [];
  const testedByMacros = new Set<string>();
  const expanded = rows.expandUnfiltered(sql, (operand) => testedByMacros.add(operand));
  const tree = new SqlTree(expanded, sql.source, rows);
  const mentioned = new Map<Column, Expression[]>();
  for (const node of tree.nodes) {
    const reference = tree.referenceOf(node);
    const column = reference && columnIn(table, reference);
    if (column) cached(mentioned, column, () => []).push(node);
  }
  return [...mentioned].flatMap(([column, nodes]) => {
    const mentions = { table, column, nodes, tree, use };
    const isTestedByMacro = isNumeric(column.kind) && nodes.some((node) => testedByMacros.has(tree.textOf(node)));
    if (isTestedByMacro || testsForStrays(mentions)) return [];
    const [found] = [...(isOwn ? [...numberTests(mentions), ...looseTests(mentions)] : []), ...blankTests(mentions)];
    return found ? { ...found, column: column.name, test: unlessOdd(mapped`${found.test}`, false, rows).text } : [];
  });
}

/** For a measure that judges no single rows. It shares the dataset's scan. */
export function strayCount({ test }: Stray, rows: RowsSql): Aggregation {
  return { rows, aggregates: [countTrue(mapped`${test}`, rows.dialect)] };
}

/** The rows with strays are unknown, and do to the result what `nulls` says. */
export function withStrays(measurement: Measurement, found: readonly [Stray, number][], { nulls }: Rule): Measurement {
  const clauses = found
    .filter(([, count]) => count > 0)
    .map(([{ column, wanted }, count]) => `${column} is not ${wanted} in ${counted(count, "row")}`);
  if (clauses.length === 0) return measurement;
  if (nulls === "fail") return { ...measurement, verdict: { outcome: "fail", message: clauses.join("; ") } };
  const list = nulls === "warn" ? "doubts" : "notes";
  return { ...measurement, [list]: [...(measurement[list] ?? []), ...clauses] };
}

/** Says which of the columns that a metric reads keep it from being a finite number. */
export function* nameNonNumbers(columns: readonly Column[], reading: Reading): Work<string> {
  const { rows } = reading;
  const readable = columns.filter(({ kind }) => isNumeric(kind) || kind === "text");
  const clauses = yield* all(
    readable.map(function* (column): Work<string | []> {
      const operand = columnOperand(column, rows.dialect);
      const aggregates = [mapped`count(${operand.sql})`, mapped`count(${rows.macro("amount", operand)})`];
      const [values = 0, numbers = 0] = yield* reading.counts(aggregates);
      // Text that holds no numeral at all is more likely a label that the metric filters by.
      const isLabel = column.kind === "text" && numbers === 0 && readable.length > 1;
      return values === numbers || isLabel
        ? []
        : `"${column.name}" holds text, NaN or an infinity in place of a number in ${counted(values - numbers, "row")}.`;
    }),
  );
  return clauses.flat().join(" ");
}
