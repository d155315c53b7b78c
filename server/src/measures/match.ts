import { compare } from "../compare";
import { BREAK_KINDS, type BreakBatch, type BreakKind, type ComparisonPlan, type Tally } from "../compare/plan";
import type { RowsSql } from "../compile/rows-sql";
import type { Row, RowBatch } from "../engines/engine";
import { LIMITS } from "../base/limits";
import type { Column } from "../language/sql/catalog";
import { UserError } from "../base/text/location";
import type { MappedText } from "../base/text/mapped";
import { counted, grouped, someOf } from "../base/text/prose";
import type { MeasureContext, MeasureKind, MeasureOf, Reading } from "./kind";
import { columnOf, pairColumns, type Pairing } from "./match-columns";

type Match = MeasureOf<"match">;

/** The first break rows of each measurement, so that showing or saving them needs no second comparison. */
const firstBreaks = new WeakMap<MeasureContext, RowBatch & { readonly isAll: boolean }>();

export const match: MeasureKind<Match> = {
  needsNoTypes: true,

  statements({ columns }, rows) {
    const named = [...rows.dataset.key, ...(columns ?? [])].map((name) => columnOf(name, rows));
    return [{ purpose: "value", query: columns ? sideQuery(named, rows) : rows.select(["*"]) }];
  },

  async measure(measure, context) {
    const most = context.rule.saveFailedRows ? LIMITS.savedRows + 1 : LIMITS.sampleRows;
    const rows: Row[] = [];
    let length = 0;
    const hasRoom = (): boolean => rows.length < most && length <= LIMITS.savedRowsLength;
    const { pairing, batches } = await start(measure, context, hasRoom);
    let tally!: Tally;
    for await (const batch of batches) {
      for (const row of batch.rows) length += row.reduce((sum, cell) => sum + (cell?.length ?? 0) + 1, 0);
      for (const row of batch.rows) rows.push(row);
      tally = batch.tally!;
    }
    firstBreaks.set(context, { columns: breakColumns(pairing), rows, isAll: hasRoom() });
    const failed = BREAK_KINDS.reduce((sum, kind) => sum + tally.breaks[kind], 0);
    const [notes, doubts] = [breakNotes(tally, pairing.plan), pairing.doubts];
    return { value: String(failed), unit: "failed keys", failed, tested: tally.keys, unknown: null, notes, doubts };
  },

  async *failedRows(measure, context, limit = Infinity) {
    const kept = firstBreaks.get(context);
    if (kept && (kept.isAll || kept.rows.length >= limit)) return yield kept;
    const { pairing, batches } = await start(measure, context, () => true);
    const columns = breakColumns(pairing);
    for await (const { rows, tally } of batches) if (rows.length > 0 || tally) yield { columns, rows };
  },
};

async function start(
  measure: Match,
  context: MeasureContext,
  wantsRows: () => boolean,
): Promise<{ pairing: Pairing; batches: AsyncIterable<BreakBatch> }> {
  const { text, location } = measure.other;
  const dataset = context.project.datasetNamed(text)!;
  if (dataset === context.rows.dataset)
    throw new UserError(`${text} would always match itself. Name another dataset.`, location);
  const other = await context.counterpart(dataset);
  if (!other.rows.table) throw new UserError(`${text} has no table or file to compare with.`, location);
  const pairing = pairColumns(measure, context.rows, other.rows);
  const sides = [readSide(pairing.columns[0], context), readSide(pairing.columns[1], other)] as const;
  return { pairing, batches: compare(pairing.plan, sides, { ...context, wantsRows }) };
}

function sideQuery(columns: readonly Column[], rows: RowsSql): MappedText {
  return rows.select(rows.exactColumns(columns));
}

async function* readSide(columns: readonly Column[], { rows, queries }: Reading): AsyncIterable<RowBatch> {
  if (!rows.table!.typeless) yield* queries.stream(sideQuery(columns, rows), rows);
}

function breakColumns({ plan, columns }: Pairing): Column[] {
  const texts = ["break", "column", ...plan.datasets].map((name): Column => ({ name, type: "text", kind: "text" }));
  // A key may come from either side, so it keeps its type only when they agree.
  const keys = plan.keys.map(({ name, sides }, index): Column => {
    return sides[0].kind === sides[1].kind ? columns[0][index]! : { name, type: "text", kind: "text" };
  });
  return [...keys, ...texts];
}

function breakNotes({ breaks, byColumn }: Tally, { datasets, columns }: ComparisonPlan): string[] {
  const differing = columns.flatMap(({ name }, index) => (byColumn[index] ? { name, count: byColumn[index] } : []));
  const where = differing
    .sort((a, b) => b.count - a.count)
    .map(({ name, count }) => (differing.length > 1 ? `${name} (${grouped(count)})` : name));
  const clauses: Record<BreakKind, string> = {
    nullKey: counted(breaks.nullKey, "is NULL", "are NULL"),
    repeated: counted(breaks.repeated, "repeats", "repeat"),
    onlyOwn: `${grouped(breaks.onlyOwn)} only in ${datasets[0]}`,
    onlyOther: `${grouped(breaks.onlyOther)} only in ${datasets[1]}`,
    differs: `${counted(breaks.differs, "differs", "differ")} in ${someOf(where, 5)}`,
  };
  const found = BREAK_KINDS.filter((kind) => breaks[kind] > 0).map((kind) => clauses[kind]);
  return found.length > 0 ? [found.join(", ")] : [];
}
