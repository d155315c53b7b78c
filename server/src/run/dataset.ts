import type { DataDate } from "../base/time/dates";
import { Baselines } from "./baselines";
import { type DatasetDay, runDay } from "./day";
import { usualSchemaOf } from "../history/identity";
import type { ProjectHistory } from "../history/project-history";
import { Recorder } from "./recorder";
import type { Run } from "./options";
import { uncheckedRows } from "./own-results";
import { DatasetReader } from "./reader";
import { daysToRecheck } from "./recheck";
import { errorOf, type Finished } from "./results";
import type { Selected } from "./selection";

export interface DatasetListener {
  /** Called with each result as it finishes. */
  announce(finished: Finished): void;
  /** Told of rules that will run once more than was asked for. */
  expectMore(rules: number): void;
}

/** Never rejects. The days that are checked again for late rows come first. */
export async function runDataset(
  run: Run,
  history: ProjectHistory,
  selected: Selected,
  { announce, expectMore }: DatasetListener,
): Promise<DatasetDay[]> {
  const { dataset, rules } = selected;
  const active = rules.filter((rule) => rule.active);
  const isInUse = active.length > 0 || (dataset.active && !dataset.standalone);
  const reader = new DatasetReader(run, dataset, active);
  const recorder = new Recorder(history, reader);
  const baselines = new Baselines(recorder);
  // If the date or the table cannot be found, each rule meets the same error when it asks for its rows.
  const dates = (isInUse ? await locate(reader, history).catch(() => undefined) : undefined) ??
    run.options.dates ?? [reader.calendarDate];
  const lastDate = dates.at(-1) ?? reader.calendarDate;

  // Every date is asked for at once, so that a partitioned table answers them all in one query.
  for (const date of isInUse ? dates : []) recorder.isEmpty(date).catch(() => undefined);
  for (const date of dates) for (const rule of active) reader.measure(rule, date).catch(() => undefined);
  baselines.prepare(active, dates);
  const asResult = (error: unknown): Finished => errorOf(run, dataset, lastDate, error);
  const unchecked = isInUse ? uncheckedRows(run, reader, lastDate).catch(asResult) : undefined;
  const perPeriod = run.options.dates ? [] : active.filter((rule) => history.seriesOf(rule).isPerPeriod);
  const late = await daysToRecheck(recorder, perPeriod, lastDate).then(
    (days) => ({ days, fault: undefined }),
    (error: unknown) => ({ days: [], fault: asResult(error) }),
  );

  const toMeasure = late.days.filter(({ isIdle }) => !isIdle);
  expectMore(toMeasure.length * perPeriod.length);
  for (const { date } of toMeasure) for (const rule of perPeriod) reader.measure(rule, date).catch(() => undefined);
  const days: DatasetDay[] = [];
  for (const { date, isIdle } of late.days) {
    const again = { dataset, rules: isIdle ? [] : perPeriod, probes: [] };
    days.push(await runDay(run, baselines, again, { date, isInUse, isRecheck: true, isIdle, announce }));
  }
  for (const date of dates) {
    const findings = date === lastDate ? unchecked?.then((found) => [late.fault, found]) : undefined;
    days.push(await runDay(run, baselines, selected, { date, isInUse, findings, announce }));
  }
  return days;
}

/** Finds the data dates, and tells history in which schema the table is. */
export async function locate(reader: DatasetReader, history: ProjectHistory): Promise<readonly DataDate[]> {
  const { dataset } = reader;
  const dates = await reader.dates();
  const date = dates.at(-1) ?? reader.calendarDate;
  if (usualSchemaOf(dataset) !== undefined) history.recordSchema(dataset, await reader.schema(date), date);
  return dates;
}
