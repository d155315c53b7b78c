import type { Dataset, Probe } from "../../language/model/types";
import type { ProbedMetric, ProbedMetrics, TypedMetric } from "../../protocol/metrics";
import { isShown } from "../../workspace/results";
import type { OpenProject } from "../open-project";

/** History keeps a value as text, without its type. */
const PLAIN_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?$/;

/** Each probe's last result in the editor, or with none, its newest values in the history. */
export async function probedMetricsOf(project: OpenProject, { probes }: Dataset): Promise<ProbedMetrics> {
  const { model, results } = project;
  const history = project.workspace.history(model);

  async function valuesOf(probe: Probe): Promise<readonly TypedMetric[]> {
    const kept = results.resultOf(probe);
    const details = kept && results.detailsOf(kept);
    if (details) return details.metrics.map((metric) => ({ ...metric, date: kept.date }));
    const recorded = await history.metrics(probe, { days: 1, until: kept?.date });
    return recorded
      .filter(({ date }) => !kept || date === kept.date)
      .map((metric) => ({ ...metric, isNumber: PLAIN_NUMBER.test(metric.value ?? "") }));
  }

  function problemOf(probe: Probe): string | undefined {
    const [invalid] = model.problemsOf(probe);
    if (invalid) return invalid.message;
    const kept = results.resultOf(probe);
    if (kept?.outcome !== "error") return undefined;
    if (results.standings.ofRule(probe)?.isStale) return "Its last run failed, and it has changed since.";
    return results.detailsOf(kept)?.message ?? "Its last run failed. Measure again to see why.";
  }

  const reads = probes
    .filter(({ active }) => active)
    .map(async (probe) => {
      const message = problemOf(probe);
      return { probe, message, values: message === undefined ? await valuesOf(probe) : [] };
    });
  const found = await Promise.all(reads);
  return {
    metrics: found.flatMap(({ probe, values }) =>
      values.map(({ name, value, date, isNumber }): ProbedMetric => {
        const isStale = results.standings.ofRule(probe)?.isStale ?? false;
        return { name, value, date, isNumber, probe: probe.name, isShown: isShown(probe, name), isStale };
      }),
    ),
    unrun: found.flatMap(({ probe, message, values }) => (!message && values.length === 0 ? probe.name : [])),
    failed: found.flatMap(({ probe, message }) => (message ? { probe: probe.name, message } : [])),
  };
}
