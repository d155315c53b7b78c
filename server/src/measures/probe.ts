import { LIMITS } from "../base/limits";
import { grouped } from "../base/text/prose";
import type { ValidProbe } from "../language/model/types";
import type { Reading } from "../plan/reading";
import type { Work } from "../plan/work";
import type { ProbeRun, Surroundings } from "./definition";
import { callScript, ScriptError } from "./script";

/** Runs a probe on its dataset's rows. */
export function* measureProbe(
  { script, location }: ValidProbe,
  reading: Reading,
  surroundings: Surroundings,
): Work<ProbeRun> {
  const run = yield* reading.job("script", [], () => callScript({ role: "probe", script }, reading, surroundings));
  if (run.result.length <= LIMITS.probeMetrics) return run;
  const message = `A probe can yield at most ${grouped(LIMITS.probeMetrics)} metrics, and this one gave ${grouped(run.result.length)}.`;
  throw new ScriptError(message, location, run.output);
}
