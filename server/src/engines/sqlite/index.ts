import type { DatabaseFileSpec, Engine } from "../engine";
import { RemoteEngine, type Exchange, type Line } from "../host/remote";
import { InlineSession } from "./inline";

/** sql.js is synchronous and has no interrupt, so all but the quickest calls run on threads that can be ended. */
export function openEngine(spec: DatabaseFileSpec): Engine {
  const inline = new InlineSession(spec.path);
  let pool: Promise<Exchange> | undefined;
  const exchange: Exchange = {
    dial() {
      let toWorker: Line | undefined;
      let isOpen = true;
      return {
        async ask(request) {
          if (toWorker) return toWorker.ask(request);
          const reply = await inline.tryAnswer(request, () => isOpen);
          if (reply) return reply;
          const workers = await (pool ??= import("./pool").then(({ WorkerPool }) => new WorkerPool(spec.path)));
          return isOpen ? (toWorker = workers.dial()).ask(request) : { value: undefined };
        },
        hangUp() {
          isOpen = false;
          toWorker?.hangUp();
        },
      };
    },
    async close() {
      inline.close();
      await (await pool)?.close();
    },
  };
  return new RemoteEngine(exchange, spec.timeoutMs);
}
