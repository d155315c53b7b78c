import { UNCHECKED_ROWS } from "../project/dataset";
import type { Dataset } from "../language/model/types";
import { expandDateVariables } from "../language/sql/variables";
import { counted } from "../base/text/prose";
import { addDays, type DataDate } from "../base/time/dates";
import { dateAt } from "../base/time/zones";
import type { Run } from "./options";
import { countUnplaced } from "./partition";
import type { DatasetReader } from "./reader";
import { type Finished, resultOf } from "./results";

// The results that a dataset gets beside those of its rules.

export function emptyResult(run: Run, dataset: Dataset, date: DataDate, isIdle = false): Finished {
  const { source, partition, where, ifEmpty } = dataset;
  const path =
    source?.kind === "file" || source?.kind === "folder" ? ` in ${expandDateVariables(source.path, date)}` : "";
  const message = `no ${source?.kind === "folder" ? "files" : "rows"}${path}${partition ? ` for ${date}` : ""}${where ? ` that meet "where"` : ""}`;
  if (!isIdle) return resultOf(run, dataset, date, { outcome: ifEmpty, message });
  const outcome = ifEmpty === "fail" ? "warn" : ifEmpty;
  return resultOf(run, dataset, date, { outcome, message: `${message}, and no run checked that day` });
}

/** A warning about the rows that no data date takes in: those with no date, and the future's. */
export async function uncheckedRows(run: Run, reader: DatasetReader, date: DataDate): Promise<Finished | undefined> {
  const { dataset } = reader;
  if (!dataset.partition) return undefined;
  const [{ undated, later: ahead }, afterLatest] = await Promise.all([
    reader.reading(date).then((reading) => countUnplaced(reading, lastDayExpected(run, dataset, date))),
    reader.countAfterToday(),
  ]);
  const later = ahead + afterLatest;
  if (undated + later === 0) return undefined;
  const value = dataset.partition.kind === "column" ? dataset.partition.column.text : "partition value";
  const clauses = [
    ...(undated > 0 ? [`${counted(undated, "row has", "rows have")} no ${value}`] : []),
    ...(later > 0 ? [`${counted(later, "row is", "rows are")} dated after ${ahead > 0 ? "tomorrow" : "today"}`] : []),
  ];
  const them = undated + later === 1 ? "it" : "them";
  const message = `${clauses.join(" and ")}, so the day's rules do not see ${them}. Mend ${them}, or leave ${them} out with "where"`;
  const finished = resultOf(run, dataset, date, { outcome: "warn", message, ownName: UNCHECKED_ROWS });
  return { ...finished, brief: undated > 0 ? "rows with no date" : "rows after today" };
}

/**
 * Tomorrow has begun in some zones, so its rows are let be. Undefined for a run about an older date, and where
 * `date: latest` has counted the later rows already.
 */
function lastDayExpected({ nowMs, options }: Run, dataset: Dataset, date: DataDate): DataDate | undefined {
  const today = dateAt(nowMs, dataset.timezone);
  const isAboutNow = options.dates ? date === today || date === addDays(today, -1) : dataset.date !== "latest";
  return isAboutNow ? addDays(today, 1) : undefined;
}
