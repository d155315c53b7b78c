import type { Row, RowBatch } from "../engines/engine";
import type { SeriesId } from "../history/format";
import { keepRows, keptDates, keptRows, type KeptRows } from "../history/saved-rows";
import type { Measurement } from "../judge/types";
import { LIMITS } from "../base/limits";
import type { Project, Rule } from "../language/model/types";
import { counted } from "../base/text/prose";
import type { DataDate } from "../base/time/dates";
import { failedRowsOn } from "./failed-rows";
import { faultOf } from "./faults";
import { ProjectHistory } from "../history/project-history";
import type { Recorder } from "./recorder";
import type { Run } from "./options";

/** Keeps a rule's failed rows, if it asks for that. Gives clauses for its message when not all could be kept. */
export async function saveFailedRows(
  run: Run,
  recorder: Recorder,
  rule: Rule,
  date: DataDate,
  { failed }: Measurement,
): Promise<string[]> {
  if (!rule.saveFailedRows || failed === null || run.options.record === false) return [];
  const { history, reader } = recorder;
  // Rows that are the same on any date are today's, and must not replace those that were saved on that date itself.
  if (!recorder.replaces(rule, date) && keptDates(history.store.folder, history.seriesOf(rule)).includes(date))
    return [];
  const keep = (rows?: KeptRows): Promise<void> =>
    keepRows(history.store.folder, history.seriesOf(rule), date, rows, run.nowMs);
  try {
    const kept =
      failed > 0 ? await upToCap(failedRowsOn(reader, rule, date, Math.min(failed, LIMITS.savedRows) + 1)) : undefined;
    await keep(kept);
    return kept?.isCut ? [`only the first ${counted(kept.rows.length, "row")} could be saved`] : [];
  } catch (error) {
    // An earlier run's rows must not pass for this one's.
    await keep().catch(() => undefined);
    return [`the rows could not be saved: ${faultOf(error, false).message}`];
  }
}

async function upToCap(batches: AsyncIterable<RowBatch>): Promise<KeptRows> {
  const rows: Row[] = [];
  let columns: RowBatch["columns"] = [];
  let length = 0;
  for await (const batch of batches) {
    columns = batch.columns;
    for (const row of batch.rows) {
      length += row.reduce((sum, cell) => sum + (cell?.length ?? 0) + 1, 0);
      if (rows.length === LIMITS.savedRows || length > LIMITS.savedRowsLength) return { columns, rows, isCut: true };
      rows.push(row);
    }
  }
  return { columns, rows, isCut: false };
}

/** The data dates for which a rule's failed rows are kept, newest first. */
export function savedDates(project: Project, root: string, rule: Rule, folder?: string): DataDate[] {
  return [...savedSeries(new ProjectHistory(project, root, folder), rule).keys()].sort().reverse();
}

export function savedRows(
  project: Project,
  root: string,
  rule: Rule,
  date: DataDate,
  folder?: string,
): KeptRows | undefined {
  const history = new ProjectHistory(project, root, folder);
  const series = savedSeries(history, rule).get(date);
  return series && keptRows(history.store.folder, series, date);
}

/** Where each date's rows are filed. The first release's go with its samples, on the dates that those still serve. */
function savedSeries(history: ProjectHistory, rule: Rule): Map<DataDate, SeriesId> {
  const { folder } = history.store;
  const own = history.seriesOf(rule);
  const { inherited } = own;
  const isInherited = (date: DataDate): boolean => {
    const { entry } = history.read(rule, date);
    return entry !== undefined && entry.schema === undefined;
  };
  const found = new Map<DataDate, SeriesId>();
  for (const former of history.formerSeriesOf(rule).reverse()) {
    const serves = (date: DataDate): boolean => {
      const { entry } = history.read(rule, date);
      return entry !== undefined && entry === history.store.read(former, date).entry;
    };
    for (const date of keptDates(folder, former).filter(serves)) found.set(date, former);
  }
  if (inherited) for (const date of keptDates(folder, inherited).filter(isInherited)) found.set(date, inherited);
  for (const date of keptDates(folder, own)) found.set(date, own);
  return found;
}
