// A longer delay overflows Node's timer, which then fires at once.
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Waits for work that never rejects, but no longer than `ms`. */
export function atMost(ms: number, work: Promise<unknown>): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms);
    void work.then(() => resolve(clearTimeout(timer)));
  });
}

/** Settles as `work` does, or rejects as soon as the signal aborts. Stopping `work` is up to the caller. */
export function unlessAborted<Value>(work: Promise<Value>, signal: AbortSignal): Promise<Value> {
  return new Promise((resolve, reject) => {
    const end = (): void => reject(signal.reason);
    if (signal.aborted) end();
    else signal.addEventListener("abort", end);
    void work.then(resolve, reject).finally(() => signal.removeEventListener("abort", end));
  });
}
