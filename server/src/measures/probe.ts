import { LIMITS } from "../base/limits";
import type { Probe } from "../language/model/types";
import type { ProbeMetric } from "../python/messages";
import { grouped } from "../base/text/prose";
import type { Reading, Surroundings } from "./kind";
import { callScript, ScriptError } from "./script";

export interface ProbeRun {
  readonly result: readonly ProbeMetric[];
  readonly output: string;
}

/** For a valid probe, on its dataset's rows. */
export async function measureProbe({ script, location }: Probe, context: Reading & Surroundings): Promise<ProbeRun> {
  const run = await callScript({ role: "probe", script: script! }, context);
  if (run.result.length <= LIMITS.probeMetrics) return run;
  const message = `A probe can yield at most ${grouped(LIMITS.probeMetrics)} metrics, and this one gave ${grouped(run.result.length)}.`;
  throw new ScriptError(message, location, run.output);
}
