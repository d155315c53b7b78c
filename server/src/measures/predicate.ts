import { allOf, onlyWhere } from "../compile/conditions";
import type { RowsSql } from "../compile/rows-sql";
import type { Rule } from "../model/types";
import { mapped, type MappedText } from "../text/mapped";
import { type Counting, counting } from "./counting";
import type { MeasureKind, MeasureOf } from "./kind";

type Predicate = MeasureOf<"predicate">;

/** A row of a file fails if the predicate needs the value of a cell that has none. */
function testOf({ predicate, failsWhen }: Predicate, rows: RowsSql): MappedText {
  const [test, isOdd] = [rows.expand(predicate), rows.table?.oddCellTest];
  return isOdd ? mapped`CASE WHEN ${isOdd} THEN ${failsWhen ? "TRUE" : "FALSE"} ELSE (${test}) END` : test;
}

function countingOf(measure: Predicate, rows: RowsSql): Counting {
  return counting(testOf(measure, rows), measure.failsWhen, rows.dialect);
}

function rowsQuery(measure: Predicate, rows: RowsSql, { nulls }: Rule): MappedText {
  const { failsWhen } = measure;
  const test = mapped`(${testOf(measure, rows)})`;
  const fails = failsWhen ? test : mapped`(NOT ${test})`;
  const condition = nulls === "fail" ? mapped`(${fails} OR ${test} IS NULL)` : fails;
  return rows.select(["*"], onlyWhere(allOf([rows.datasetFilter, rows.ruleFilter]), condition));
}

/** `expect` and `forbid`. */
export const predicate: MeasureKind<Predicate> = {
  statements: (measure, rows, rule) => [
    { purpose: "value", scan: { rows, aggregates: countingOf(measure, rows).aggregates } },
    { purpose: "failed rows", query: rowsQuery(measure, rows, rule) },
  ],

  async measure(measure, { rows, planner, rule }) {
    const { aggregates, read } = countingOf(measure, rows);
    const cells = await planner.ask({ rows, aggregates });
    const { tested, unknown, falseRows } = read(cells.map(({ cell }) => BigInt(cell ?? 0)));
    const failed = rule.nulls === "fail" ? falseRows + unknown : falseRows;
    return {
      value: String(failed),
      unit: "failed rows",
      failed: Number(failed),
      tested: Number(tested),
      unknown: Number(unknown),
    };
  },

  failedRows(measure, { rows, queries, rule }, limit) {
    const query = rowsQuery(measure, rows, rule);
    return queries.stream(limit === undefined ? query : mapped`${query}\nLIMIT ${String(limit)}`, rows);
  },
};
