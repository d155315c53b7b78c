import { EngineError } from "./engine";

// A longer delay overflows Node's timer, which then fires at once.
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** The end of one engine call: the caller's signal or the source's time-out, whichever comes first. */
export class Deadline {
  private readonly controller = new AbortController();
  private readonly timer: NodeJS.Timeout;
  readonly cancel = (): void => this.controller.abort(new EngineError("cancelled", "The query was stopped."));

  /** Its reason is the `timeout` or `cancelled` error to throw. */
  readonly signal = this.controller.signal;

  /** Call `dispose` when the call is over. */
  constructor(
    timeoutMs: number,
    private readonly caller?: AbortSignal,
  ) {
    this.timer = setTimeout(
      () => this.controller.abort(timeoutError(timeoutMs)),
      Math.min(timeoutMs, LONGEST_TIMER_MS),
    );
    if (caller?.aborted) this.cancel();
    else caller?.addEventListener("abort", this.cancel);
  }

  /** Set once the deadline has come. It explains whatever else failed since, so throw it instead. */
  get error(): EngineError | undefined {
    return this.signal.aborted ? (this.signal.reason as EngineError) : undefined;
  }

  /** Settles as `work` does, or rejects as soon as the deadline comes. Stopping `work` is up to the caller. */
  race<T>(work: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const end = (): void => reject(this.error);
      if (this.signal.aborted) end();
      else this.signal.addEventListener("abort", end);
      void work.then(resolve, reject).finally(() => this.signal.removeEventListener("abort", end));
    });
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.caller?.removeEventListener("abort", this.cancel);
  }
}

export function timeoutError(timeoutMs: number): EngineError {
  const limit = timeoutMs % 60_000 === 0 ? `${timeoutMs / 60_000}m` : `${timeoutMs / 1000}s`;
  return new EngineError("timeout", `The query timed out after ${limit}. A connection's \`timeout\` sets this limit.`);
}
