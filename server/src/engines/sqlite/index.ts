import type { DatabaseFileSpec, Engine } from "../engine";
import { type Ask, type Remote, remoteEngine } from "../remote";
import { InlineRunner } from "./inline";

/** sql.js is synchronous and has no interrupt, so all but the quickest calls run on threads that can be ended. */
export function openEngine(spec: DatabaseFileSpec): Engine {
  const inline = new InlineRunner(spec.path);
  let pool: Promise<Remote> | undefined;
  return remoteEngine(spec.timeoutMs, {
    begin(signal) {
      let askWorker: Ask | undefined;
      return async (request) => {
        if (askWorker) return askWorker(request);
        const answer = await inline.tryAnswer(request, signal);
        if (answer !== undefined) return answer;
        const workers = await (pool ??= import("./pool").then(({ WorkerPool }) => new WorkerPool(spec.path)));
        signal.throwIfAborted();
        return (askWorker = workers.begin(signal))(request);
      };
    },
    async close() {
      inline.close();
      await (await pool)?.close();
    },
  });
}
