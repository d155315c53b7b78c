import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { globSync, isDynamicPattern } from "tinyglobby";
import type { Table } from "../../sql/catalog";
import { Calls } from "../duckdb/calls";
import { Database } from "../duckdb/database";
import { missingPath } from "../duckdb/missing";
import type { Session } from "../duckdb/session";
import { readStatement } from "../duckdb/statement";
import { quoteName, textList } from "../duckdb/text";
import { EngineError, type Engine, type FileRelation, type FilesSpec, type NamedValue } from "../engine";

export function openEngine(spec: FilesSpec): Engine {
  const calls = new Calls(spec.timeoutMs);
  const named = (names: Iterable<string>): FileRelation[] =>
    spec.relations.filter(({ name }) => [...names].some((other) => other.toLowerCase() === name.toLowerCase()));
  const filesOf = (relation: FileRelation): string[] => {
    if (relation.kind !== "file") return [];
    if (isDynamicPattern(relation.path)) return globSync(relation.path, { cwd: spec.root, absolute: true });
    return [resolve(spec.root, relation.path)].filter(existsSync);
  };

  async function connect(call: AbortSignal, settings?: readonly NamedValue[]): Promise<Session> {
    const database = await Database.open({ settings, readableFiles: spec.relations.flatMap(filesOf) });
    return database.connect(call).finally(() => database.close());
  }

  async function show(session: Session, relation: FileRelation): Promise<Table> {
    if (relation.kind !== "file" || relation.options)
      throw new EngineError("source", "This dataset cannot be read yet.");
    const files = filesOf(relation);
    if (files.length === 0) throw missingPath("file", resolve(spec.root, relation.path));
    const reader = /\.parquet$/.test(relation.path) ? "parquet" : /json/.test(relation.path) ? "json" : "csv";
    const name = quoteName(relation.name);
    await session.run(`CREATE TEMP VIEW ${name} AS FROM read_${reader}(${textList(files)}, union_by_name = true)`);
    const columns = await session.describe(`FROM ${name}`);
    return { name: relation.name, isView: false, columns, primaryKey: [], foreignKeys: [] };
  }

  async function prepare(session: Session, text: string): Promise<string> {
    const { sql, tables } = await readStatement(session, text);
    for (const relation of named(tables)) await show(session, relation);
    return sql;
  }

  return {
    catalog: (only, signal) =>
      calls.once("", signal, async (call) => {
        const session = await connect(call);
        const tables: Table[] = [];
        for (const relation of only ? named([only.name]) : spec.relations) {
          try {
            tables.push(await show(session, relation));
          } catch (error) {
            if (only) throw error;
          }
        }
        return { defaultSchemas: [], tables };
      }),
    describe: (sql, { signal, settings } = {}) =>
      calls.once(sql, signal, async (call) => {
        const session = await connect(call, settings);
        return session.describe(await prepare(session, sql));
      }),
    query: (sql, { signal, settings } = {}) =>
      calls.stream(sql, signal, async function* (call) {
        const session = await connect(call, settings);
        yield* session.stream(await prepare(session, sql));
      }),
    close: () => calls.stopAll(),
  };
}
