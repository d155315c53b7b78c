import type { DatabaseFileSpec, Engine } from "../engine";
import { RemoteEngine } from "../host/remote";
import { WorkerPool } from "./pool";

/** sql.js is synchronous and has no interrupt, so it runs on worker threads, which can be ended at any point. */
export function openEngine(spec: DatabaseFileSpec): Engine {
  return new RemoteEngine(new WorkerPool(spec.path), spec.timeoutMs);
}
