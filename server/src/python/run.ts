import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { durationOf } from "../base/text/prose";
import { Answers, type ScriptInputs } from "./answers";
import { chooseInterpreter } from "./interpreter";
import type { Ending, Job } from "./messages";
import { PythonProcess } from "./process";

export interface ScriptOptions {
  readonly root: string;
  readonly interpreter: string | undefined;
  readonly timeoutMs: number;
  readonly signal: AbortSignal | undefined;
}

/** A script that gave no result has `error` when the fault was in what it asked for, such as a lost connection. */
export type ScriptRun = (Ending | { readonly type: "error"; readonly error: unknown }) & { readonly output: string };

const AT_ONCE = Math.min(8, Math.max(4, availableParallelism()));
// Rules wait for probes, so they must not be able to take every place.
const PLACES = { rule: pLimit(AT_ONCE), probe: pLimit(AT_ONCE) };
const STOPPED: Ending = { type: "failed", message: "The script was stopped." };

/** Never rejects, and leaves no process behind. */
export function runScript(job: Job, inputs: ScriptInputs, options: ScriptOptions): Promise<ScriptRun> {
  const { root, interpreter, timeoutMs, signal } = options;
  return PLACES[job.role](async () => {
    if (signal?.aborted) return { ...STOPPED, output: "" };
    const python = new PythonProcess(chooseInterpreter(root, interpreter), root);
    const answers = new Answers(inputs);
    let interrupt!: (ending: Ending) => void;
    const interrupted = new Promise<Ending>((resolve) => (interrupt = resolve));
    const stop = (): void => interrupt(STOPPED);
    const clock = new Clock(timeoutMs, () => interrupt(timedOut(timeoutMs)));
    signal?.addEventListener("abort", stop);

    let hasFinished = false;
    const converse = async (): Promise<Ending> => {
      python.send(job);
      for await (const message of python.messages()) {
        hasFinished = message.type === "returned" || message.type === "failed";
        if (message.type === "returned" || message.type === "failed") return message;
        // A probe that a rule waits for has its own time.
        const answering = answers.to(message);
        const answer = await (message.type.startsWith("metric") ? clock.except(answering) : answering);
        if (answer) python.send(answer);
      }
      return { type: "failed", message: await python.exited };
    };
    const ending = await Promise.race([converse(), interrupted]).catch((error: unknown) => ({
      type: "error" as const,
      error,
    }));
    clock.stop();
    signal?.removeEventListener("abort", stop);
    await Promise.all([python.end(hasFinished), answers.close()]);
    return { ...ending, output: python.output };
  });
}

function timedOut(timeoutMs: number): Ending {
  const limit = durationOf(timeoutMs);
  return { type: "failed", message: `The script timed out after ${limit}. Its "timeout" sets this limit.` };
}

class Clock {
  private timer: NodeJS.Timeout;
  private endsAt: number;
  private isStopped = false;

  constructor(
    durationMs: number,
    private readonly ring: () => void,
  ) {
    this.endsAt = performance.now() + durationMs;
    this.timer = setTimeout(ring, durationMs);
  }

  /** The time that `work` takes does not count. */
  async except<Result>(work: Promise<Result>): Promise<Result> {
    const leftMs = Math.max(0, this.endsAt - performance.now());
    clearTimeout(this.timer);
    try {
      return await work;
    } finally {
      this.endsAt = performance.now() + leftMs;
      if (!this.isStopped) this.timer = setTimeout(this.ring, leftMs);
    }
  }

  stop(): void {
    this.isStopped = true;
    clearTimeout(this.timer);
  }
}
