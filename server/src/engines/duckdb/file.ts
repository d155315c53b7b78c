import { existsSync, realpathSync } from "node:fs";
import { cached } from "../../base/text/groups";
import { messageOf } from "../../base/text/prose";
import { type DatabaseFileSpec, EngineError, type NamedValue } from "../engine";
import { missingPath } from "../path-errors";
import { Database } from "./database";

interface OpenFile {
  /** Settings and readable files hold for a whole instance, so each set of them has its own. */
  readonly instances: Map<string, Promise<Database>>;
  calls: number;
}

const IS_LOCKED = "a program has it open for writing. If that program calls dqrule, it must close the file first.";

const openFiles = new Map<string, OpenFile>();

/**
 * Keeps a database file open until `call` aborts. Closing one instance drops the whole process's lock on the file, so
 * they all close together, after the last call.
 */
export async function holdFile(
  { path, root }: DatabaseFileSpec,
  settings: readonly NamedValue[],
  call: AbortSignal,
): Promise<Database> {
  if (!existsSync(path)) throw missingPath("DuckDB database", path);
  const realPath = realpathSync(path);
  const file = cached(openFiles, realPath, (): OpenFile => ({ instances: new Map(), calls: 0 }));
  file.calls++;
  call.addEventListener("abort", () => {
    if (--file.calls > 0) return;
    openFiles.delete(realPath);
    for (const instance of file.instances.values()) instance.then((opened) => opened.close()).catch(() => undefined);
  });
  const key = JSON.stringify([root, settings]);
  return cached(file.instances, key, () => Database.open({ path, root, settings })).catch((error: unknown) => {
    if (error instanceof EngineError) throw error;
    const isLocked = /lock on file|used by another process/i.test(messageOf(error));
    const cause = isLocked ? IS_LOCKED : messageOf(error).split("\n")[0];
    throw new EngineError("source", `Cannot open the DuckDB database ${path}: ${cause}`);
  });
}
