import { scoreOf } from "../judge/score";
import type { DataDate } from "../base/time/dates";
import type { Baselines } from "./baselines";
import type { Run } from "./options";
import { emptyResult } from "./own-results";
import { reportProbes, runProbe } from "./probes";
import { isUnsettled } from "./recheck";
import type { DatasetResult, MetricResult, RuleResult } from "./report";
import { errorOf, type Finished } from "./results";
import { runRule } from "./rule";
import type { Selected } from "./selection";

/** One dataset on one data date. */
export interface DatasetDay {
  readonly results: readonly RuleResult[];
  readonly metrics: readonly MetricResult[];
  readonly summary: DatasetResult;
}

interface DayOptions {
  readonly date: DataDate;
  /** False when neither the dataset nor any of its rules is active. */
  readonly isInUse: boolean;
  readonly isRecheck?: true;
  /** Nobody asked for this empty day, so it cannot block. */
  readonly isIdle?: boolean;
  /** The dataset's own results that belong to no one day, to be reported with this one. */
  readonly findings?: Promise<readonly (Finished | undefined)[]>;
  readonly announce: (finished: Finished) => void;
}

/** Never rejects. */
export async function runDay(
  run: Run,
  baselines: Baselines,
  { dataset, rules, probes }: Selected,
  { date, isInUse, isRecheck, isIdle, findings, announce }: DayOptions,
): Promise<DatasetDay> {
  const { recorder } = baselines;
  const announced = (finished: Finished): Finished => {
    const marked = isRecheck ? { ...finished, isRecheck, result: { ...finished.result, rechecked: true } } : finished;
    announce(marked);
    return marked;
  };
  const finish = (finished: Finished): RuleResult => announced(finished).result;
  const perPeriod = rules.filter((rule) => rule.active && recorder.history.seriesOf(rule).isPerPeriod);
  const wasUnsettled = isRecheck ?? perPeriod.some((rule) => isUnsettled(recorder, rule, date));

  const probing = Promise.all(probes.map((probe) => runProbe(run, recorder, probe, date).then(announced)));
  const results = await Promise.all(
    rules.map((rule) => runRule(run, recorder.reader, baselines, rule, date).then(finish)),
  );
  const isEmpty = isInUse && (await recorder.isEmpty(date).catch((error: unknown) => ({ error })));
  const emptiness =
    isEmpty === true ? emptyResult(run, dataset, date, isIdle) : isEmpty && errorOf(run, dataset, date, isEmpty.error);
  for (const own of [emptiness, ...((await findings) ?? [])]) {
    // One cause, such as a missing table, is one error.
    const isRepeat = own && own.result.outcome === "error" && results.some(({ outcome }) => outcome === "error");
    if (own && !isRepeat) results.unshift(finish(own));
  }

  const score = isInUse && !isIdle ? scoreOf(results, isEmpty === true) : null;
  const { name, minScore = null } = dataset;
  const blocks = score !== null && minScore !== null && score < minScore;
  const isSettled = !wasUnsettled || (!blocks && results.every(settlesItsDay));
  await Promise.all(perPeriod.map((rule) => recorder.recordCheck(rule, date, isSettled)));
  const probed = reportProbes(await probing);
  return {
    results: [...probed.results, ...results],
    metrics: probed.metrics,
    summary: { name, date, score, minScore, blocks },
  };
}

/** An error leaves the late rows unjudged, so their day is checked again as after a failure. */
function settlesItsDay({ outcome, blocks, denoised }: RuleResult): boolean {
  return !blocks && outcome !== "error" && (outcome !== "fail" || denoised);
}
