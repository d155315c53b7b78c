import { allOf, onlyWhere } from "../compile/conditions";
import { expandDividing } from "../compile/division";
import type { RowsSql } from "../compile/rows-sql";
import type { Rule } from "../model/types";
import { mapped, type MappedText } from "../text/mapped";
import { countTrue, type Counting, counting } from "./counting";
import type { MeasureKind, MeasureOf } from "./kind";
import { unlessOdd } from "./odd-cells";
import { straysIn } from "./strays";

type Predicate = MeasureOf<"predicate">;

/** The SQL of one predicate. The count and the rows are both made of it, so they cannot disagree. */
class PredicateSql {
  private readonly condition: MappedText;
  /** True in the rows that would pass on a value that is not a number. Undefined when there can be none. */
  private readonly passesOnStray: MappedText | undefined;
  readonly counting: Counting;

  constructor(
    private readonly measure: Predicate,
    private readonly rows: RowsSql,
  ) {
    const { predicate, failsWhen } = measure;
    this.condition = unlessOdd(expandDividing(predicate, rows, "beside a fraction"), failsWhen, rows);
    this.counting = counting(this.condition, failsWhen, rows.dialect);
    const strays = [...straysIn(predicate, rows, "names"), ...straysIn(rows.scope.where, rows, "computes")];
    const anyStray = [...new Set(strays.map(({ test }) => test))].join(" OR ");
    // Under a CASE, the predicate is worked out a second time only in the rows that hold a stray.
    this.passesOnStray = anyStray ? onlyWhere(mapped`${anyStray}`, mapped`NOT ${this.fails}`) : undefined;
  }

  /** Those of `counting`, and then the count of `passesOnStray`. */
  get aggregates(): MappedText[] {
    const { passesOnStray, counting, rows } = this;
    return [...counting.aggregates, ...(passesOnStray ? [countTrue(passesOnStray, rows.dialect)] : [])];
  }

  failedRows({ nulls }: Rule): MappedText {
    const { rows, fails, condition, passesOnStray } = this;
    const unknown = mapped`(${condition}) IS NULL${passesOnStray ? mapped` OR ${passesOnStray}` : ""}`;
    const failure = nulls === "fail" ? mapped`(${fails} OR ${unknown})` : fails;
    return rows.select(["*"], onlyWhere(allOf([rows.datasetFilter, rows.ruleFilter]), failure));
  }

  private get fails(): MappedText {
    return this.measure.failsWhen ? mapped`(${this.condition})` : mapped`(NOT (${this.condition}))`;
  }
}

/** `expect` and `forbid`. */
export const predicate: MeasureKind<Predicate> = {
  statements(measure, rows, rule) {
    const sql = new PredicateSql(measure, rows);
    return [
      { purpose: "value", scan: { rows, aggregates: sql.aggregates } },
      { purpose: "failed rows", query: sql.failedRows(rule) },
    ];
  },

  async measure(measure, { rows, planner, rule }) {
    const { aggregates, counting } = new PredicateSql(measure, rows);
    const counts = (await planner.ask({ rows, aggregates })).map(({ cell }) => BigInt(cell ?? 0));
    const { tested, unknown: nulls, falseRows } = counting.read(counts);
    const strays = counts[counting.aggregates.length] ?? 0n;
    const failed = rule.nulls === "fail" ? falseRows + nulls + strays : falseRows;
    return {
      value: String(failed),
      unit: "failed rows",
      failed: Number(failed),
      tested: Number(tested),
      unknown: Number(nulls + strays),
      strays: Number(strays),
    };
  },

  failedRows(measure, { rows, queries, rule }, limit) {
    const query = new PredicateSql(measure, rows).failedRows(rule);
    return queries.stream(limit === undefined ? query : mapped`${query}\nLIMIT ${String(limit)}`, rows);
  },
};
