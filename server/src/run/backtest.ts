import { chartPoint } from "../judge/chart-point";
import type { Chart, ChartPoint } from "../judge/chart-types";
import type { Project, Rule } from "../language/model/types";
import { addDays, datesFrom } from "../base/time/dates";
import { Baselines } from "./baselines";
import { CHART_DAYS, chartOf } from "./chart";
import { locate } from "./dataset";
import { faultOf } from "./faults";
import { dependsOnDate, isPartitioned } from "../measures/timing";
import { ProjectHistory } from "../history/project-history";
import { Recorder } from "./recorder";
import { DatasetReader } from "./reader";
import { Session, type SessionOptions } from "./session";
import type { Sources } from "../catalog/sources";

export interface BacktestOptions extends Omit<SessionOptions, "dates"> {
  readonly days?: number;
  readonly historyFolder?: string;
}

/**
 * What a rule would have said on each of the last days, up to its dataset's own date. Nothing is recorded.
 * A measure that does not depend on the data date has no past in the table, so its recorded values are judged instead.
 */
export async function backtest(
  project: Project,
  sources: Sources,
  rule: Rule,
  options: BacktestOptions = {},
): Promise<Chart> {
  const { days = CHART_DAYS, signal, nowMs = Date.now() } = options;
  const history = new ProjectHistory(project, sources.root, options.historyFolder);
  if (!dependsOnDate(rule, project)) return chartOf(history, rule, { days });

  const readerFor = (session: SessionOptions): DatasetReader =>
    new DatasetReader(new Session(project, sources, { ...session, nowMs, signal }), rule.dataset, [rule]);
  const [last] = await locate(readerFor({}), history);
  const period = datesFrom(addDays(last!, 1 - days), last!);
  const reader = readerFor({ dates: period });
  reader.checkValid(rule);
  const recorder = new Recorder(history, reader);
  // The days before the first row are no missed loads.
  const emptiness = period.map(
    async (date) => isPartitioned(rule.dataset) && recorder.isEmpty(date).catch(() => false),
  );
  const dates = period.slice((await Promise.all(emptiness)).indexOf(false));

  const baselines = new Baselines(recorder);
  baselines.prepare([rule], dates);
  const measurements = await Promise.allSettled(dates.map((date) => reader.measure(rule, date)));
  const points: ChartPoint[] = [];
  for (const date of dates) {
    try {
      const measurement = await reader.measure(rule, date);
      await recorder.record(rule, date, measurement);
      points.push(chartPoint(rule, project.denoise, date, measurement, (await baselines.before(rule, date)).samples));
    } catch (error) {
      if (signal?.aborted || measurements.every(({ status }) => status === "rejected")) throw error;
      const { message } = faultOf(error, false, rule);
      points.push({ date, value: null, outcome: "error", message, denoised: false, leftOut: false });
    }
  }
  const unit = measurements.find((measurement) => measurement.status === "fulfilled")?.value.unit ?? "number";
  return { unit, method: rule.judging.verify, points, problems: history.problems };
}
