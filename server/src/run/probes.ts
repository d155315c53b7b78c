import type { Probe } from "../language/model/types";
import type { DataDate } from "../base/time/dates";
import type { Recorder } from "./recorder";
import type { Run } from "./options";
import type { MetricResult, RuleResult } from "./report";
import { errorOf, type Finished, resultOf } from "./results";

/** Never rejects: whatever goes wrong is the probe's result. */
export async function runProbe(run: Run, recorder: Recorder, probe: Probe, date: DataDate): Promise<Finished> {
  try {
    if (!probe.active) return resultOf(run, probe, date, { outcome: "skipped", message: "not active" });
    const { result: metrics, output } = await recorder.reader.probe(probe, date);
    recorder.recordMetrics(probe, date, metrics);
    const shown = metrics.filter(({ name }) => isShown(probe, name));
    const message = shown.map(({ name, value }) => `${name}: ${value ?? "NULL"}`).join("; ") || "no metrics to show";
    const finished = resultOf(run, probe, date, { outcome: "pass", message });
    return { ...finished, result: { ...finished.result, ...(output && { output }) }, metrics };
  } catch (error) {
    return errorOf(run, probe, date, error);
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

function isShown({ show }: Probe, name: string): boolean {
  return show?.includes(name) ?? true;
}
