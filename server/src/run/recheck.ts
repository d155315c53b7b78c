import type { Rule } from "../language/model/types";
import { addDays, type DataDate, datesFrom } from "../base/time/dates";
import type { Periods } from "./period-states";
import type { Recorder } from "./recorder";

/** A day with no check counts as passed over when a run with no date checked one at most so many days before it. */
const DAYS_TO_FIND_A_CHECK = 35;

export interface DueDay {
  readonly date: DataDate;
  /** It had no run and has no rows, as a holiday would. */
  readonly isIdle: boolean;
}

/** The days shortly before the data date that changed since these rules checked them, or that they passed over. */
export async function daysToRecheck(recorder: Recorder, rules: readonly Rule[], date: DataDate): Promise<DueDay[]> {
  const days = datesFrom(addDays(date, -recorder.reader.dataset.recheck), addDays(date, -1));
  const verdicts = await Promise.all(days.map((day) => Promise.all(rules.map((rule) => isDue(recorder, rule, day)))));
  return days.flatMap((date, index) =>
    verdicts[index]?.some(Boolean) ? { date, isIdle: !verdicts[index].includes(true) } : [],
  );
}

/** Whether a day failed when it was last checked again. */
export function isUnsettled(recorder: Recorder, rule: Rule, date: DataDate): boolean {
  return countsChecked(recorder, rule, date).includes(null);
}

async function isDue(recorder: Recorder, rule: Rule, date: DataDate): Promise<boolean | "idle"> {
  const checked = countsChecked(recorder, rule, date);
  if (checked.length === 0 && !followsRoutineCheck(recorder, rule, date)) return false;
  const own = recorder.periodsOf(rule);
  const other = recorder.matchedPeriodsOf(rule);
  const { entry } = recorder.history.read(rule, date);
  const [ownState, otherState] = await Promise.all([own.earlierState(date, entry), other?.earlierState(date)]);
  const rows = ownState.rows + (otherState?.rows ?? 0);
  const hasExpired = async (side: Periods | undefined): Promise<boolean> =>
    side !== undefined && (await side.expiredAmong([date])).has(date);
  if (checked.length === 0) {
    const due = rows > 0 || ((await missesALoad(own, rule, date)) && "idle");
    return due && !(await hasExpired(other)) && due;
  }
  if (otherState?.rows === 0 && (await hasExpired(other))) return false;
  const hasShrunk = checked.some((count) => rows < (count ?? entry?.rows ?? 0));
  if (hasShrunk) return !(await hasExpired(own)) && !(await hasExpired(other));
  return checked.some((count) => count !== rows);
}

/** A schedule may leave out the weekdays that have no load, and `date: latest` asks only for days with rows. */
async function missesALoad(periods: Periods, { dataset }: Rule, emptyDay: DataDate): Promise<boolean> {
  return dataset.date !== "latest" && (await periods.earlierState(addDays(emptyDay, -7))).rows > 0;
}

function followsRoutineCheck(recorder: Recorder, rule: Rule, date: DataDate): boolean {
  const newestFirst = datesFrom(addDays(date, -DAYS_TO_FIND_A_CHECK), addDays(date, -1)).reverse();
  return newestFirst.some((day) => recorder.history.read(rule, day).entry?.routine);
}

/** A rule that was renamed has no count of its own, and goes by those of the other names in its series. */
function countsChecked(recorder: Recorder, rule: Rule, date: DataDate): (number | null)[] {
  const checks = new Map(Object.entries(recorder.checksOf(rule, date) ?? {}));
  const own = checks.get(rule.id);
  return own === undefined ? [...checks.values()] : [own];
}
