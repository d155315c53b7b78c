import type { Engine, EngineSpec } from "./engine";
import { mayOpenDatabaseFile } from "./locks";

export interface OpenOptions {
  /** Runs an embedded engine in a child process, so that it can neither stall nor crash this one. */
  readonly isolate?: boolean;
  /** This process is another program's, so whatever could drop that program's file locks is isolated. */
  readonly isGuest?: boolean;
}

/** Loads only the driver that the spec needs. Nothing is connected to or read before the engine's first call. */
export async function openEngine(spec: EngineSpec, options: OpenOptions = {}): Promise<Engine> {
  const isEmbedded = spec.type === "sqlite" || spec.type === "duckdb" || spec.type === "files";
  const isolate = options.isolate || (options.isGuest && mayOpenDatabaseFile(spec));
  if (isEmbedded && isolate) return (await import("./host/index")).openEngine(spec);
  switch (spec.type) {
    case "sqlite":
      return (await import("./sqlite/index")).openEngine(spec);
    case "duckdb":
      return (await import("./duckdb/index")).openEngine(spec);
    case "files":
      return (await import("./files/index")).openEngine(spec);
    case "postgres":
      return (await import("./postgres/index")).openEngine(spec);
    case "mysql":
      return (await import("./mysql/index")).openEngine(spec);
    case "trino":
      return (await import("./trino/index")).openEngine(spec);
  }
}
