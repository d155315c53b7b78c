import { UserError } from "../base/errors";
import { LIMITS } from "../base/limits";
import { Period } from "../base/time/period";
import { connectionSpec } from "../catalog/specs";
import { type Entry, measurementOf } from "../history/format";
import { loadAndLookBack, type LookBack } from "../history/look-back";
import type { ProjectHistory } from "../history/project-history";
import type { Series } from "../history/series";
import { baselinePoint, chartPoint } from "../judge/chart-point";
import type { Chart, ChartPoint } from "../judge/chart-types";
import { windowsOf } from "../judge/windows";
import type { Probe, Rule } from "../language/model/types";
import { timingOf } from "../measures/rule";
import type { MetricResult } from "./report";

export const CHART_DAYS = 90;

export interface ChartRange {
  /** How many recorded dates, counted back from the newest. */
  readonly days?: number;
  /** Later dates are left out. */
  readonly until?: string;
}

/** Throws when it cannot be told which series is the rule's, which would otherwise look like no history. */
export function knownSeriesOf(history: ProjectHistory, rule: Rule): Promise<Series> {
  const [problem] = history.project.problemsOf(rule);
  if (problem) throw new UserError(problem.message, problem.location);
  const { source } = rule.dataset;
  if (source?.kind === "table" && !source.connection.url && !source.connection.path)
    connectionSpec(source.connection, history.root);
  return history.seriesOf(rule);
}

/** A rule's recorded values. No query is sent. */
export async function chartOf(history: ProjectHistory, rule: Rule, range: ChartRange = {}): Promise<Chart> {
  const { denoise } = history.project;
  const series = await knownSeriesOf(history, rule);
  const past = { rule, series, denoise, canBackfill: timingOf(rule, history.project).canBackfill };
  const recorded = await recordedEntries(series, range);
  const points: ChartPoint[] = [];
  for (const { period, entry } of recorded) {
    const found: LookBack[] = [];
    for (const window of windowsOf(rule.judging.verify)) found.push(await loadAndLookBack(past, window, period));
    // A run would measure the baselines that history lacks, so an outcome without them could be one that no run gives.
    const isUnjudged = entry.backfilled && found.some(({ gaps }) => gaps.length > 0);
    const samples = found.flatMap((one) => one.samples);
    points.push((isUnjudged ? baselinePoint : chartPoint)(rule, denoise, period, measurementOf(entry), samples));
  }
  const unit = recorded.at(-1)?.entry.unit ?? "number";
  return { unit, method: rule.judging.verify, points, problems: history.problems };
}

/** All that a probe has yielded, shown or not, oldest first. */
export async function recordedMetrics(
  history: ProjectHistory,
  probe: Probe,
  range: ChartRange = {},
): Promise<MetricResult[]> {
  const recorded = await recordedEntries(await history.seriesOf(probe), range);
  return recorded.flatMap(({ period, entry }) =>
    Object.entries(entry.metrics ?? {}).map(([name, value]) => {
      return { dataset: probe.dataset.name, probe: probe.name, name, date: String(period), value };
    }),
  );
}

async function recordedEntries(
  series: Series,
  { days = CHART_DAYS, until }: ChartRange,
): Promise<{ period: Period; entry: Entry }[]> {
  const recorded = [];
  // A new rule on an old dataset must not cost a reading of all its years.
  let left = Math.max(days, LIMITS.baselineDays);
  for await (const period of series.newestFirst(until === undefined ? undefined : Period.of(until))) {
    const { entry } = series.read(period);
    if (entry && !(entry.backfilled && entry.empty)) recorded.push({ period, entry });
    if (recorded.length === days || --left === 0) break;
  }
  return recorded.reverse();
}
