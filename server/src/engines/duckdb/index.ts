import type { DatabaseFileSpec, Engine, NamedValue } from "../engine";
import { Calls } from "./calls";
import { readCatalog } from "./catalog";
import { holdFile } from "./file";
import { checkTablesAreIn, useSchema } from "./schema";
import type { Session } from "./session";
import { readStatement } from "./statement";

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

  async function checked(session: Session, text: string): Promise<string> {
    const { sql } = await readStatement(session, text);
    if (spec.schema !== undefined) await checkTablesAreIn(session, spec.schema, sql);
    return sql;
  }

  return {
    catalog: (only, signal) => calls.once("", signal, async (call) => readCatalog(await connect(call), only)),
    describe: (sql, { signal, settings } = {}) =>
      calls.once(sql, signal, async (call) => {
        const session = await connect(call, settings);
        return session.describe(await checked(session, sql));
      }),
    query: (sql, { signal, settings } = {}) =>
      calls.stream(sql, signal, async function* (call) {
        const session = await connect(call, settings);
        yield* session.stream(await checked(session, sql));
      }),
    close: () => calls.stopAll(),
  };
}
