import { scoreOf } from "../judge/score";
import type { Dataset } from "../model/types";
import { expandDateVariables } from "../sql/variables";
import type { DataDate } from "../time/dates";
import { Baselines } from "./baselines";
import type { ProjectHistory } from "./history/project-history";
import { Recorder } from "./history/recorder";
import type { Run } from "./options";
import { reportProbes, runProbe } from "./probes";
import { DatasetReader } from "./reader";
import type { DatasetResult, MetricResult, RuleResult } from "./report";
import { errorOf, type Finished, resultOf } from "./results";
import { runRule } from "./rule";
import type { Selected } from "./selection";

/** One dataset on one data date. */
export interface DatasetDay {
  readonly results: readonly RuleResult[];
  readonly metrics: readonly MetricResult[];
  readonly summary: DatasetResult;
}

/** Never rejects. Each result is handed to `announce` as it finishes. */
export async function runDataset(
  run: Run,
  history: ProjectHistory,
  selected: Selected,
  announce: (finished: Finished) => void,
): Promise<DatasetDay[]> {
  const { dataset, rules, probes } = selected;
  const active = rules.filter((rule) => rule.active);
  const isInUse = active.length > 0 || (dataset.active && !dataset.standalone);
  const reader = new DatasetReader(run, dataset, active);
  const baselines = new Baselines(new Recorder(history, reader));
  const announced = (finished: Finished): Finished => {
    announce(finished);
    return finished;
  };
  const finish = (finished: Finished): RuleResult => announced(finished).result;

  // If the date cannot be found, each rule meets the same error when it asks for its rows.
  const dates = (isInUse ? await reader.dates().catch(() => undefined) : run.options.dates) ?? [reader.calendarDate];
  // Every date is asked for at once, so that a partitioned table answers them all in one query.
  const emptiness = dates.map((date) =>
    isInUse ? baselines.recorder.isEmpty(date).catch((error: unknown) => ({ error })) : false,
  );
  for (const date of dates.slice(1)) for (const rule of active) reader.measure(rule, date).catch(() => undefined);
  baselines.prepare(active, dates);

  const days: DatasetDay[] = [];
  for (const [index, date] of dates.entries()) {
    const probing = Promise.all(probes.map((probe) => runProbe(run, baselines.recorder, probe, date).then(announced)));
    const results = await Promise.all(rules.map((rule) => runRule(run, reader, baselines, rule, date).then(finish)));
    const isEmpty = await emptiness[index]!;
    if (isEmpty === true) results.unshift(finish(emptyResult(run, dataset, date)));
    else if (isEmpty && results.every(({ outcome }) => outcome !== "error")) {
      results.unshift(finish(errorOf(run, dataset, date, isEmpty.error)));
    }
    const score = isInUse ? scoreOf(results, isEmpty === true) : null;
    const { name, minScore = null } = dataset;
    const blocks = score !== null && minScore !== null && score < minScore;
    const probed = reportProbes(await probing);
    days.push({
      results: [...probed.results, ...results],
      metrics: probed.metrics,
      summary: { name, date, score, minScore, blocks },
    });
  }
  return days;
}

function emptyResult(run: Run, dataset: Dataset, date: DataDate): Finished {
  const { source, partition, where, ifEmpty } = dataset;
  const path =
    source?.kind === "file" || source?.kind === "folder" ? ` in ${expandDateVariables(source.path, date)}` : "";
  const message = `no ${source?.kind === "folder" ? "files" : "rows"}${path}${partition ? ` for ${date}` : ""}${where ? ` that meet "where"` : ""}`;
  return resultOf(run, dataset, date, { outcome: ifEmpty, message });
}
