import { existsSync } from "node:fs";
import { messageOf } from "../../text/prose";
import { EngineError, type DatabaseFileSpec, type Engine, type NamedValue } from "../engine";
import { Calls } from "./calls";
import { readCatalog } from "./catalog";
import { Database } from "./database";
import { missingPath } from "./missing";
import type { Session } from "./session";
import { readStatement } from "./statement";
import { quoteName, quoteText } from "./text";

interface OpenFile {
  readonly database: Promise<Database>;
  users: number;
}

/** A DuckDB database file. It is open only while a call runs, so that another program can write it in between. */
export function openEngine(spec: DatabaseFileSpec): Engine {
  const calls = new Calls(spec.timeoutMs);
  // Overlapping calls share an instance: closing a second one would drop the whole process's lock on the file.
  let shared: OpenFile | undefined;

  async function connect(call: AbortSignal, settings: readonly NamedValue[] = []): Promise<Session> {
    const open = (): OpenFile => ({ database: openFile(spec.path, settings), users: 0 });
    const file = settings.length > 0 ? open() : (shared ??= open());
    file.users++;
    call.addEventListener("abort", () => {
      if (--file.users > 0) return;
      if (shared === file) shared = undefined;
      file.database.then((database) => database.close()).catch(() => undefined);
    });
    const database = await file.database;
    call.throwIfAborted();
    const session = await database.connect(call);
    if (spec.schema !== undefined) await useSchema(session, spec.schema);
    return session;
  }

  return {
    catalog: (only, signal) =>
      calls.once("", signal, async (call) => readCatalog(await connect(call), spec.schema, only)),
    describe: (sql, { signal, settings } = {}) =>
      calls.once(sql, signal, async (call) => {
        const session = await connect(call, settings);
        return session.describe((await readStatement(session, sql)).sql);
      }),
    query: (sql, { signal, settings } = {}) =>
      calls.stream(sql, signal, async function* (call) {
        const session = await connect(call, settings);
        yield* session.stream((await readStatement(session, sql)).sql);
      }),
    close: () => calls.stopAll(),
  };
}

async function openFile(path: string, settings: readonly NamedValue[]): Promise<Database> {
  if (!existsSync(path)) throw missingPath("DuckDB database", path);
  return Database.open({ path, settings }).catch((error: unknown) => {
    if (error instanceof EngineError) throw error;
    const isLocked = /lock on file|used by another process/i.test(messageOf(error));
    const cause = isLocked ? "another program has it open for writing." : messageOf(error).split("\n")[0]!;
    throw new EngineError("source", `Cannot open the DuckDB database ${path}: ${cause}`);
  });
}

async function useSchema(session: Session, schema: string): Promise<void> {
  await session.run(`SET search_path = ${quoteText(quoteName(schema))}`).catch((error: unknown) => {
    throw error instanceof EngineError ? error : new EngineError("source", `The database has no schema ${schema}.`);
  });
}
