import { takeRows } from "../engines/engine";
import { judge } from "../judge/judge";
import { LIMITS } from "../base/limits";
import type { Rule } from "../language/model/types";
import type { DataDate } from "../base/time/dates";
import type { Baselines } from "./baselines";
import { failedRowsOn } from "./failed-rows";
import { faultOf } from "./faults";
import type { Run } from "./options";
import type { DatasetReader } from "./reader";
import type { RowSample } from "./report";
import { errorOf, type Finished, resultOf } from "./results";
import { saveFailedRows } from "./saved-rows";

/** Never rejects: whatever goes wrong is the rule's result. */
export async function runRule(
  run: Run,
  reader: DatasetReader,
  baselines: Baselines,
  rule: Rule,
  date: DataDate,
): Promise<Finished> {
  try {
    // An `active` that cannot be read is true, so a rule is skipped only when that was asked for.
    if (!rule.active) return resultOf(run, rule, date, { outcome: "skipped", message: "not active" });
    const measurement = await reader.measure(rule, date);
    await baselines.recorder.record(rule, date, measurement);
    const unsaved = await saveFailedRows(run, baselines.recorder, rule, date, measurement);
    const earlier = await baselines.before(rule, date);
    const notes = [...(measurement.notes ?? []), ...earlier.notes, ...unsaved];
    const verdict = judge(rule, { ...measurement, notes }, date, earlier.samples);
    const finished = resultOf(run, rule, date, verdict, measurement);
    const { sampleRows = 0 } = run.options;
    const isRaised = verdict.outcome === "warn" || verdict.outcome === "fail";
    if (sampleRows === 0 || run.disclosureOf(rule) !== "cells" || !isRaised || !measurement.failed) return finished;
    const extra = await readSample(reader, rule, date, sampleRows).then(
      (sample) => ({ sample }),
      (error: unknown) => ({
        message: `${verdict.message}; the rows could not be read: ${faultOf(error, true).message}`,
      }),
    );
    return { ...finished, result: { ...finished.result, ...extra } };
  } catch (error) {
    return errorOf(run, rule, date, error);
  }
}

async function readSample(reader: DatasetReader, rule: Rule, date: DataDate, limit: number): Promise<RowSample> {
  const { columns, rows } = await takeRows(failedRowsOn(reader, rule, date, limit), limit);
  const most = LIMITS.sampleCellLength;
  return {
    columns: columns.map(({ name }) => name),
    kinds: columns.map(({ kind }) => kind),
    rows: rows.map((row) =>
      row.map((cell) => (cell !== null && cell.length > most ? `${cell.slice(0, most)}…` : cell)),
    ),
  };
}
