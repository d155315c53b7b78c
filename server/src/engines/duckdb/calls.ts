import { setImmediate } from "node:timers/promises";
import { Deadline } from "../deadline";
import { EngineError } from "../engine";
import { toEngineError } from "./errors";

/** Runs an engine's calls: each ends at its deadline or when the engine closes, and fails only with an `EngineError`. */
export class Calls {
  private readonly running = new Set<AbortController>();

  constructor(private readonly timeoutMs: number) {}

  /** The signal given to `work` aborts when the call is over for any reason, which closes the sessions that use it. */
  async *stream<T>(
    sql: string,
    caller: AbortSignal | undefined,
    work: (signal: AbortSignal) => AsyncIterable<T>,
  ): AsyncGenerator<T, void> {
    const deadline = new Deadline(this.timeoutMs, caller);
    const call = new AbortController();
    deadline.signal.addEventListener("abort", () => call.abort(deadline.error));
    this.running.add(call);
    try {
      deadline.signal.throwIfAborted();
      const items = work(call.signal)[Symbol.asyncIterator]();
      try {
        for (let next = await deadline.race(items.next()); !next.done; next = await deadline.race(items.next())) {
          yield next.value;
        }
      } finally {
        // After the deadline the work may be stuck in a step that cannot be interrupted.
        const ended = items.return?.().catch(() => undefined);
        if (!deadline.error) await ended;
      }
    } catch (error) {
      throw deadline.error ?? toEngineError(error, sql);
    } finally {
      deadline.dispose();
      this.running.delete(call);
      call.abort(stopped());
      // Lets the sessions finish closing, so that a file is free by the time the caller goes on.
      await setImmediate();
    }
  }

  async once<T>(sql: string, caller: AbortSignal | undefined, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const results: T[] = [];
    const steps = async function* (signal: AbortSignal): AsyncGenerator<T> {
      yield await work(signal);
    };
    for await (const result of this.stream(sql, caller, steps)) results.push(result);
    return results[0]!;
  }

  async stopAll(): Promise<void> {
    for (const call of this.running) call.abort(stopped());
    await setImmediate();
  }
}

function stopped(): EngineError {
  return new EngineError("cancelled", "The query was stopped.");
}
