import type { Period } from "../base/time/period";
import { judge } from "../judge/judge";
import { worseOf } from "../judge/raised";
import type { Measurement, Verdict } from "../judge/types";
import type { Rule } from "../language/model/types";
import { all, attempt, type Work } from "../plan/work";
import type { Baselines } from "./baselines";
import { readSample, saveFailedRows } from "./failed-rows";
import { faultOf } from "./faults";
import { errorOf, type Finished, resultOf } from "./results";

/** Never throws: whatever goes wrong is the rule's result. */
export function* judgeRule(baselines: Baselines, rule: Rule, period: Period): Work<Finished> {
  const { recorder } = baselines;
  const { reader } = recorder;
  const { run } = reader;
  try {
    // An `active` that cannot be read is true, so a rule is skipped only when that was asked for.
    if (!rule.active) return resultOf(run, rule, period, { outcome: "skipped", message: "not active" });
    const measurements = yield* reader.measure(rule, period);
    const [whole] = measurements;
    yield* recorder.record(rule, period, measurements);
    const unsaved = yield* saveFailedRows(recorder, rule, period, whole);
    const verdicts = measurements.map((one) => verdictOn(one, baselines, rule, period, unsaved));
    const verdict = (yield* all(verdicts)).reduce(worseOf);
    const finished = resultOf(run, rule, period, verdict, whole);

    const { sampleRows = 0 } = run.options;
    const isRaised = verdict.outcome === "warn" || verdict.outcome === "fail";
    if (sampleRows === 0 || run.disclosureOf(rule) !== "cells" || !isRaised || !whole.failed) return finished;
    const sample = yield* attempt(readSample(reader, rule, period, sampleRows));
    const extra =
      "value" in sample
        ? { sample: sample.value }
        : { message: `${verdict.message}; the rows could not be read: ${faultOf(sample.error, true).message}` };
    return { ...finished, result: { ...finished.result, ...extra } };
  } catch (error) {
    return errorOf(run, rule, period, error);
  }
}

function* verdictOn(
  measurement: Measurement,
  baselines: Baselines,
  rule: Rule,
  period: Period,
  lastNotes: readonly string[],
): Work<Verdict> {
  const earlier = yield* baselines.before(rule, period, measurement.group);
  const notes = [...(measurement.notes ?? []), ...earlier.notes, ...lastNotes];
  return judge(rule, { ...measurement, notes }, period, earlier.samples);
}
