import { allOf, countWhere, onlyWhere } from "../compile/conditions";
import type { RowsSql } from "../compile/rows-sql";
import type { Rule } from "../model/types";
import type { ScanRequest } from "../plan/scans";
import type { DialectName } from "../sql/tokens";
import { UserError } from "../text/location";
import { mapped, type MappedText } from "../text/mapped";
import type { MeasureKind, MeasureOf } from "./kind";

type Predicate = MeasureOf<"predicate">;

/**
 * These engines would work the predicate out once for each count. So one sum holds both counts: a failed row adds 1,
 * and an unknown row adds this. SQLite's sums end at 2^63.
 */
const UNKNOWN_WEIGHT: Partial<Record<DialectName, bigint>> = { postgres: 10n ** 15n, sqlite: 3n * 10n ** 9n };

function countRequest({ predicate, failsWhen }: Predicate, rows: RowsSql): ScanRequest {
  const test = mapped`(${rows.expand(predicate)})`;
  const weight = UNKNOWN_WEIGHT[rows.dialect.name];
  const counts = weight
    ? [mapped`sum(CASE WHEN ${test} IS NULL THEN ${String(weight)} ELSE 1 END) FILTER (WHERE ${test} IS NOT ${failsWhen ? "FALSE" : "TRUE"})`]
    : [countWhere(mapped`${test} IS NULL`, rows.dialect), countWhere(failsWhen ? test : mapped`NOT ${test}`, rows.dialect)];
  return { rows, aggregates: [mapped`count(*)`, ...counts] };
}

function rowsQuery({ predicate, failsWhen }: Predicate, rows: RowsSql, { nulls }: Rule): MappedText {
  const test = mapped`(${rows.expand(predicate)})`;
  const fails = failsWhen ? test : mapped`(NOT ${test})`;
  const condition = nulls === "fail" ? mapped`(${fails} OR ${test} IS NULL)` : fails;
  return rows.select(["*"], onlyWhere(allOf([rows.datasetFilter, rows.ruleFilter]), condition));
}

/** `expect` and `forbid`. */
export const predicate: MeasureKind<Predicate> = {
  statements: (measure, rows, rule) => [
    { purpose: "value", scan: countRequest(measure, rows) },
    { purpose: "failed rows", query: rowsQuery(measure, rows, rule) },
  ],

  async measure(measure, { rows, planner, rule }) {
    const counts = (await planner.ask(countRequest(measure, rows))).map(({ cell }) => BigInt(cell ?? 0));
    const [tested, first, second] = counts as [bigint, bigint, bigint];
    const weight = UNKNOWN_WEIGHT[rows.dialect.name];
    if (weight && tested >= weight) throw new UserError("There are too many rows to count. Narrow them with a partition.");
    const [unknown, falseRows] = weight ? [first / weight, first % weight] : [first, second];
    const failed = rule.nulls === "fail" ? falseRows + unknown : falseRows;
    return { value: String(failed), unit: "failed rows", failed: Number(failed), tested: Number(tested), unknown: Number(unknown) };
  },

  failedRows(measure, { rows, queries, rule }, limit) {
    const query = rowsQuery(measure, rows, rule);
    return queries.stream(limit === undefined ? query : mapped`${query}\nLIMIT ${String(limit)}`, rows);
  },
};
