import { type Entry, measurementOf } from "../history/format";
import { baselinePoint, chartPoint } from "../judge/chart-point";
import type { Chart } from "../judge/chart-types";
import { windowsOf } from "../judge/windows";
import { LIMITS } from "../base/limits";
import type { Probe, Project, Rule } from "../language/model/types";
import type { DataDate } from "../base/time/dates";
import { ProjectHistory } from "../history/project-history";
import type { MetricResult } from "./report";

export const CHART_DAYS = 90;

export interface Period {
  /** How many recorded dates, counted back from the newest. */
  readonly days?: number;
  /** Later dates are left out. */
  readonly until?: DataDate;
}

/** A rule's recorded values. No query is sent. */
export function ruleChart(project: Project, root: string, rule: Rule, period: Period = {}): Chart {
  return chartOf(new ProjectHistory(project, root), rule, period);
}

/** As `ruleChart`, for many rules that share one reading of the files. */
export function chartOf(history: ProjectHistory, rule: Rule, period: Period): Chart {
  history.checkKnown(rule);
  const recorded = recordedEntries(history, rule, period);
  const windows = windowsOf(rule.judging.verify);
  const points = recorded.map(({ date, entry }) => {
    const found = windows.map((window) => history.lookBack(rule, window, date));
    const samples = found.flatMap((one) => one.samples);
    // The table may hold the days that history lacks, so an outcome from the few that it has could be one that no run would give.
    const isUnjudged = entry.backfilled && found.some(({ gaps }) => gaps.length > 0);
    return (isUnjudged ? baselinePoint : chartPoint)(
      rule,
      history.project.denoise,
      date,
      measurementOf(entry),
      samples,
    );
  });
  const unit = recorded.at(-1)?.entry.unit ?? "number";
  return { unit, method: rule.judging.verify, points, problems: history.problems };
}

/** The metrics that a probe shows, oldest first. */
export function recordedMetrics(history: ProjectHistory, probe: Probe, period: Period = {}): MetricResult[] {
  return recordedEntries(history, probe, period).flatMap(({ date, entry }) =>
    Object.entries(entry.metrics ?? {})
      .filter(([name]) => probe.show?.includes(name) ?? true)
      .map(([name, value]) => ({ dataset: probe.dataset.name, probe: probe.name, name, date, value })),
  );
}

function recordedEntries(
  history: ProjectHistory,
  subject: Rule | Probe,
  { days = CHART_DAYS, until }: Period,
): { date: DataDate; entry: Entry }[] {
  const recorded = [];
  // A new rule on an old dataset must not cost a reading of all its years.
  let datesLeft = Math.max(days, LIMITS.baselineDays);
  for (const date of history.dates(subject)) {
    if (until !== undefined && date > until) continue;
    const { entry } = history.read(subject, date);
    if (entry && !(entry.backfilled && entry.empty)) recorded.push({ date, entry });
    if (recorded.length === days || --datesLeft === 0) break;
  }
  return recorded.reverse();
}
