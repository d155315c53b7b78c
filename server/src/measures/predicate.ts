import { allOf, onlyWhere } from "../compile/conditions";
import { expandOwn } from "../compile/own-sql";
import type { RowsSql } from "../compile/rows-sql";
import { doubtingZeroDivisors } from "../compile/traps/divisors";
import type { Rule } from "../language/model/types";
import { EngineError } from "../engines/engine";
import type { ScanRequest } from "../plan/scans";
import { mapped, type MappedText } from "../base/text/mapped";
import { counted, listOf } from "../base/text/prose";
import { countTrue, type Counting, counting } from "./counting";
import type { MeasureKind, MeasureOf, Reading } from "./kind";
import { rowsLostToNull } from "./negative-where";
import { anyNull } from "./null-columns";
import { unlessOdd } from "./odd-cells";
import type { StrayTest } from "./stray-tests";
import { straysIn } from "./strays";

type Predicate = MeasureOf<"predicate">;

/** The SQL of one predicate. The count and the rows are both made of it, so they cannot disagree. */
class PredicateSql {
  private readonly condition: MappedText;
  /** For each column that may hold a value that the condition would misread. */
  readonly strayTests: readonly StrayTest[];
  /** True in the rows that would pass on such a value. Undefined when there can be none. */
  readonly passesOnStray: MappedText | undefined;
  readonly counting: Counting;

  constructor(
    private readonly measure: Predicate,
    private readonly rows: RowsSql,
    private readonly rule: Rule,
  ) {
    const { predicate, failsWhen } = measure;
    const expanded = doubtingZeroDivisors(expandOwn(predicate, rows, "condition"), predicate, failsWhen, rows);
    const isNull = anyNull(rule, rows);
    // A row that fails still fails, and one that would pass is NULL.
    const unlessNull = isNull && onlyWhere(mapped`NOT ${isNull}`, failsWhen ? "FALSE" : "TRUE");
    const condition = unlessNull ? mapped`(${expanded}) ${failsWhen ? "OR" : "AND"} ${unlessNull}` : expanded;
    this.condition = unlessOdd(condition, failsWhen, rows);
    this.counting = counting(this.condition, failsWhen, rows.dialect);
    const strays = [...straysIn(predicate, rows, "names"), ...straysIn(rows.scope.where, rows, "computes")];
    this.strayTests = [...new Map(strays.map((stray) => [stray.test, stray])).values()];
    const anyStray = this.strayTests.map(({ test }) => test).join(" OR ");
    this.passesOnStray = anyStray ? onlyWhere(mapped`${anyStray}`, mapped`NOT ${this.fails}`) : undefined;
  }

  /** Those of `counting`, and then each column's count of strays, which all the rules on that column share. */
  get aggregates(): MappedText[] {
    const { strayTests, counting, rows } = this;
    return [...counting.aggregates, ...strayTests.map(({ test }) => countTrue(mapped`${test}`, rows.dialect))];
  }

  /** The count of the rows that would fail, had a NULL not kept them out of a negative `where`. */
  get lostFailures(): ScanRequest | undefined {
    const rows = this.rule.nulls === "pass" ? undefined : rowsLostToNull(this.rows);
    return rows && { rows, aggregates: [countTrue(this.fails, rows.dialect)] };
  }

  failedRows(): MappedText {
    const { rows, fails, condition, passesOnStray, rule } = this;
    const unknown = mapped`(${condition}) IS NULL${passesOnStray ? mapped` OR ${passesOnStray}` : ""}`;
    const failure = rule.nulls === "fail" ? mapped`(${fails} OR ${unknown})` : fails;
    return rows.select(["*"], onlyWhere(allOf([rows.datasetFilter, rows.ruleFilter]), failure));
  }

  private get fails(): MappedText {
    return this.measure.failsWhen ? mapped`(${this.condition})` : mapped`(NOT (${this.condition}))`;
  }
}

async function describeLost(scan: ScanRequest | undefined, planner: Reading["planner"]): Promise<string[]> {
  if (!scan) return [];
  const say = async (request: ScanRequest, what: string): Promise<string[]> => {
    const count = Number((await planner.ask(request))[0]?.cell ?? 0);
    return count > 0 ? [`a NULL in "where" leaves out ${counted(count, "row")} that ${what}`] : [];
  };
  return say(scan, "would fail").catch((error: unknown) => {
    // The `where` may be there to keep the condition from rows that it cannot be worked out on.
    if (!(error instanceof EngineError) || error.kind !== "sql") throw error;
    return say({ ...scan, aggregates: [mapped`count(*)`] }, "cannot be tested");
  });
}

/** `expect` and `forbid`. */
export const predicate: MeasureKind<Predicate> = {
  statements(measure, rows, rule) {
    const sql = new PredicateSql(measure, rows, rule);
    const { lostFailures } = sql;
    return [
      { purpose: "value", scan: { rows, aggregates: sql.aggregates } },
      ...(lostFailures ? [{ purpose: "unknown rows" as const, scan: lostFailures }] : []),
      { purpose: "failed rows", query: sql.failedRows() },
    ];
  },

  async measure(measure, { rows, planner, rule }) {
    const { aggregates, counting, passesOnStray, lostFailures, strayTests } = new PredicateSql(measure, rows, rule);
    const count = async (wanted: readonly MappedText[]): Promise<bigint[]> =>
      (await planner.ask({ rows, aggregates: wanted })).map(({ cell }) => BigInt(cell ?? 0));
    const [counts, uncounted] = await Promise.all([count(aggregates), describeLost(lostFailures, planner)]);
    const { tested, unknown: nulls, falseRows } = counting.read(counts);
    // Counting these for every rule would double the time of a scan, so only data that has strays pays for it.
    const found = strayTests.filter((_, at) => counts[counting.aggregates.length + at]);
    const [strays = 0n] = found[0] && passesOnStray ? await count([countTrue(passesOnStray, rows.dialect)]) : [];
    const failed = rule.nulls === "fail" ? falseRows + nulls + strays : falseRows;
    return {
      value: String(failed),
      unit: "failed rows",
      failed: Number(failed),
      tested: Number(tested),
      unknown: Number(nulls + strays),
      strays: Number(strays),
      ...(strays > 0n && { straysAreNot: listOf([...new Set(found.map(({ wanted }) => wanted))]) }),
      ...(uncounted.length > 0 && { uncounted }),
    };
  },

  failedRows(measure, { rows, queries, rule }, limit) {
    const query = new PredicateSql(measure, rows, rule).failedRows();
    return queries.stream(limit === undefined ? query : mapped`${query}\nLIMIT ${String(limit)}`, rows);
  },
};
