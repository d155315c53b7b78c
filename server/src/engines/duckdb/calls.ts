import { unlessAborted } from "../../base/waiting";
import type { Engine } from "../engine";
import { TimedEngine, type UntimedEngine } from "../timed-engine";
import { toEngineError } from "./errors";

/** DuckDB has steps that cannot be interrupted, so a call that is over leaves its work behind, and does not wait. */
export function duckDbEngine(timeoutMs: number, engine: UntimedEngine): Engine {
  const step = <Value>(work: Promise<Value>, signal: AbortSignal, sql?: string): Promise<Value> =>
    unlessAborted(work, signal).catch((error: unknown) => {
      throw toEngineError(error, sql);
    });
  return new TimedEngine(timeoutMs, {
    ...engine,
    catalog: (only, signal) => step(engine.catalog(only, signal), signal),
    describe: (sql, options) => step(engine.describe(sql, options), options.signal, sql),
    async *query(sql, options) {
      const batches = engine.query(sql, options)[Symbol.asyncIterator]();
      try {
        for (;;) {
          const next = await step(batches.next(), options.signal, sql);
          if (next.done) return;
          yield next.value;
        }
      } finally {
        const ended = batches.return?.().catch(() => undefined);
        if (!options.signal.aborted) await ended;
      }
    },
  });
}
