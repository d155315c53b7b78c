import type { DatabaseFileSpec, Engine } from "../engine";
import { RemoteEngine, type Exchange, type Line } from "../host/remote";
import { InlineSession } from "./inline";
import { WorkerPool } from "./pool";

/** sql.js is synchronous and has no interrupt, so all but the quickest calls run on threads that can be ended. */
export function openEngine(spec: DatabaseFileSpec): Engine {
  const inline = new InlineSession(spec.path);
  const pool = new WorkerPool(spec.path);
  const exchange: Exchange = {
    dial() {
      let toWorker: Line | undefined;
      let isOpen = true;
      return {
        async ask(request) {
          const reply = toWorker ? undefined : await inline.tryAnswer(request, () => isOpen);
          if (reply || !isOpen) return reply ?? { value: undefined };
          return (toWorker ??= pool.dial()).ask(request);
        },
        hangUp() {
          isOpen = false;
          toWorker?.hangUp();
        },
      };
    },
    close() {
      inline.close();
      return pool.close();
    },
  };
  return new RemoteEngine(exchange, spec.timeoutMs);
}
