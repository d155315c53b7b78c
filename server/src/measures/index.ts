import { checkTableArguments } from "../compile/table-arguments";
import type { Measure, Sql } from "../language/model/types";
import { counted, listOf } from "../base/text/prose";
import { age } from "./age";
import { failedRows } from "./failed-rows";
import type { MeasureKind, MeasureOf } from "./kind";
import { match } from "./match";
import { metric } from "./metric";
import { addsNullRows, nullCount } from "./null-columns";
import { outliers } from "./outliers";
import { predicate } from "./predicate";
import { python } from "./python";
import { strayCounts, withStrays } from "./strays";

const KINDS: { readonly [Kind in Measure["kind"]]: MeasureKind<MeasureOf<Kind>> } = {
  // A predicate finds its own strays, row by row.
  predicate: checkingTables(predicate),
  failed_rows: checkingTables(countingNulls(countingStrays(failedRows, ({ query }) => query))),
  metric: checkingTables(countingNulls(countingStrays(metric, (measure) => measure.metric))),
  age: countingNulls(countingStrays(age)),
  match: countingNulls(countingStrays(match)),
  outliers: countingNulls(countingStrays(outliers)),
  python: countingNulls(countingStrays(python)),
};

export function kindOf(measure: Measure): MeasureKind<Measure> {
  return KINDS[measure.kind];
}

function checkingTables<Own extends Measure>(kind: MeasureKind<Own>): MeasureKind<Own> {
  return {
    ...kind,
    async measure(measure, context) {
      checkTableArguments(context.rule, context.project, context.rows.catalog);
      return kind.measure(measure, context);
    },
  };
}

/** Counts the rows with a NULL in a template's columns, where the rule asks for that. */
function countingNulls<Own extends Measure>(kind: MeasureKind<Own>): MeasureKind<Own> {
  return {
    ...kind,
    statements(measure, rows, rule) {
      const scan = nullCount(rule, rows);
      return [...kind.statements(measure, rows, rule), ...(scan ? [{ purpose: "unknown rows" as const, scan }] : [])];
    },
    async measure(measure, context) {
      const { rule, rows, planner } = context;
      const scan = nullCount(rule, rows);
      const [measurement, found] = await Promise.all([kind.measure(measure, context), scan && planner.ask(scan)]);
      const count = Number(found?.[0]?.cell ?? 0);
      // A verdict over only NULLs has said so already.
      if (count === 0 || measurement.verdict?.outcome === rule.nulls) return measurement;
      if (addsNullRows(rule)) return { ...measurement, unknown: count };
      const names = listOf(rule.nullColumns.map(({ text }) => text));
      return { ...measurement, uncounted: [`${names} is NULL in ${counted(count, "row")}`] };
    },
  };
}

/** Looks for strays in the columns that the rule's `where` or the measure's own SQL computes with. */
function countingStrays<Own extends Measure>(kind: MeasureKind<Own>, sqlOf?: (measure: Own) => Sql): MeasureKind<Own> {
  return {
    ...kind,
    statements: (measure, rows, rule) => [
      ...kind.statements(measure, rows, rule),
      ...strayCounts(sqlOf?.(measure), rows).map(({ scan }) => ({ purpose: "unknown rows" as const, scan })),
    ],
    async measure(measure, context) {
      const counts = strayCounts(sqlOf?.(measure), context.rows).map(async ({ column, wanted, scan }) => {
        const [count] = await context.planner.ask(scan);
        return { column, wanted, count: Number(count?.cell ?? 0) };
      });
      const [measurement, found] = await Promise.all([kind.measure(measure, context), Promise.all(counts)]);
      return withStrays(measurement, found, context.rule);
    },
  };
}
