import type { Period } from "../base/time/period";
import type { Probe } from "../language/model/types";
import type { Work } from "../plan/work";
import type { Recorder } from "./recorder";
import type { MetricResult, RuleResult } from "./report";
import { errorOf, type Finished, resultOf } from "./results";

/** Never throws: whatever goes wrong is the probe's result. */
export function* runProbe(recorder: Recorder, probe: Probe, period: Period): Work<Finished> {
  const { run } = recorder.reader;
  try {
    if (!probe.active) return resultOf(run, probe, period, { outcome: "skipped", message: "not active" });
    const { result: metrics, output } = yield* recorder.reader.probe(probe, period);
    recorder.recordMetrics(probe, period, metrics);
    const shown = metrics.filter(({ name }) => isShown(probe, name));
    const message = shown.map(({ name, value }) => `${name}: ${value ?? "NULL"}`).join("; ") || "no metrics to show";
    const finished = resultOf(run, probe, period, { outcome: "pass", message });
    return { ...finished, result: { ...finished.result, ...(output && { output }) }, metrics };
  } catch (error) {
    return errorOf(run, probe, period, error);
  }
}

/** What a report holds of probes. They judge nothing, so one has a result there only when it failed or printed. */
export function reportProbes(finished: readonly Finished[]): { results: RuleResult[]; metrics: MetricResult[] } {
  return {
    results: finished.map(({ result }) => result).filter(({ outcome, output }) => outcome === "error" || output),
    metrics: finished.flatMap(({ result: { dataset, date }, subject, metrics = [] }) => {
      const probe = subject as Probe;
      const shown = metrics.filter(({ name }) => isShown(probe, name));
      return shown.map(({ name, value }) => ({ dataset, name, date, value, probe: probe.name }));
    }),
  };
}

export function isShown({ show }: Probe, name: string): boolean {
  return show?.includes(name) ?? true;
}
