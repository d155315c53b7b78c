import { EngineError, type DatabaseFileSpec, type Engine, type NamedValue } from "../engine";
import { Calls } from "./calls";
import { readCatalog } from "./catalog";
import { holdFile } from "./file";
import type { Session } from "./session";
import { readStatement } from "./statement";
import { quoteName, quoteText } from "./text";

/** A DuckDB database file. It is open only while a call runs, so that another program can write it in between. */
export function openEngine(spec: DatabaseFileSpec): Engine {
  const calls = new Calls(spec.timeoutMs);

  async function connect(call: AbortSignal, settings: readonly NamedValue[] = []): Promise<Session> {
    const database = await holdFile(spec, settings, call);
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

async function useSchema(session: Session, schema: string): Promise<void> {
  await session.run(`SET search_path = ${quoteText(quoteName(schema))}`).catch((error: unknown) => {
    throw error instanceof EngineError ? error : new EngineError("source", `The database has no schema ${schema}.`);
  });
}
