import type { Rule } from "../model/types";
import { addDays, type DataDate, datesFrom } from "../time/dates";
import type { Recorder } from "./history/recorder";

/** The days shortly before the data date that these rules must check again, oldest first. */
export async function daysToRecheck(recorder: Recorder, rules: readonly Rule[], date: DataDate): Promise<DataDate[]> {
  const days = datesFrom(addDays(date, -recorder.reader.dataset.recheck), addDays(date, -1));
  const verdicts = await Promise.all(days.map((day) => Promise.all(rules.map((rule) => isDue(recorder, rule, day)))));
  return days.filter((_, index) => verdicts[index]?.includes(true));
}

/** Whether a day failed when it was last checked again. */
export function isUnsettled(recorder: Recorder, rule: Rule, date: DataDate): boolean {
  return countsChecked(recorder, rule, date).includes(null);
}

async function isDue(recorder: Recorder, rule: Rule, date: DataDate): Promise<boolean> {
  const checked = countsChecked(recorder, rule, date);
  if (checked.length === 0) return false;
  const periods = recorder.periodsOf(rule);
  const { entry } = recorder.history.read(rule, date);
  const { rows } = await periods.earlierState(date, entry);
  const hasShrunk = checked.some((count) => rows < (count ?? entry?.rows ?? 0));
  if (hasShrunk) return !(await periods.expiredAmong([date])).has(date);
  return checked.some((count) => count !== rows);
}

/** A rule that was renamed has no count of its own, and goes by those of the other names in its series. */
function countsChecked(recorder: Recorder, rule: Rule, date: DataDate): (number | null)[] {
  const checks = new Map(Object.entries(recorder.checksOf(rule, date) ?? {}));
  const own = checks.get(rule.id);
  return own === undefined ? [...checks.values()] : [own];
}
