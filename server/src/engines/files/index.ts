import { resolve } from "node:path";
import { didYouMean, matchName } from "../../base/text/names";
import type { Catalog, Table, TableRef } from "../../language/sql/catalog";
import { duckDbEngine } from "../duckdb/calls";
import type { Session } from "../duckdb/session";
import { readStatement, type Statement } from "../duckdb/statement";
import { type Engine, EngineError, type FileRelation, type FilesSpec, type NamedValue } from "../engine";
import { describeTable } from "./describe";
import { FileQuery } from "./file-query";
import { type Listing, locate } from "./locate";
import type { Reading } from "./reading";
import { Shelf } from "./shelf";

const ATTEMPTS = 3;

type Work<T> = (session: Session, readings: readonly Reading[]) => AsyncIterable<T>;

/** Files, folders and rows in memory, as tables of a private DuckDB. */
export function openEngine(spec: FilesSpec): Engine {
  const files = new FileTables(spec);
  return duckDbEngine(spec.timeoutMs, {
    catalog: (only, signal) => files.catalog(only, signal),
    describe: (sql, { signal, settings }) => first(files.run(sql, settings, signal, (query) => query.describe())),
    query: (sql, { signal, settings, asWritten = false }) =>
      files.run(sql, settings, signal, (query) => query.stream(asWritten)),
    close: () => files.close(),
  });
}

class FileTables {
  private shared: Shelf | undefined;

  constructor(private readonly spec: FilesSpec) {}

  async catalog(only: TableRef | undefined, call: AbortSignal): Promise<Catalog> {
    const tables: Table[] = [];
    for (const relation of this.spec.relations) {
      if (only && relation.name.toLowerCase() !== only.name.toLowerCase()) continue;
      const described = this.steadily([relation], [], call, async function* (session, [reading]) {
        yield await describeTable(session, relation.name, reading!);
      });
      try {
        tables.push(await first(described));
      } catch (error) {
        if (only || call.aborted) throw error;
      }
    }
    return { defaultSchemas: [], tables };
  }

  async *run<T>(
    sql: string,
    settings: readonly NamedValue[] = [],
    call: AbortSignal,
    work: (query: FileQuery) => AsyncIterable<T>,
  ): AsyncGenerator<T, void> {
    const parser = await this.shelfFor([]).connect(call);
    const query = await readStatement(parser, sql).finally(() => parser.close());
    const relations = this.relationsIn(query);
    yield* this.steadily(relations, settings, call, async function* (session, readings) {
      yield* work(
        new FileQuery(session, query, new Map(readings.map((reading, at) => [relations[at]!.name, reading]))),
      );
    });
  }

  async close(): Promise<void> {
    const shelf = this.shared;
    this.shared = undefined;
    await shelf?.close();
  }

  /** Does the work on files that stay as they are. If one changes, it starts again, or fails once it has given a result. */
  private async *steadily<T>(
    relations: readonly FileRelation[],
    settings: readonly NamedValue[],
    call: AbortSignal,
    work: Work<T>,
  ): AsyncGenerator<T, void> {
    const list = (): Listing[] => relations.map((relation) => locate(this.spec.root, relation));
    for (let attempt = 1; ; attempt++) {
      const listings = list();
      const changed = (): FileRelation | undefined =>
        relations[list().findIndex(({ version }, index) => version !== listings[index]!.version)];
      const paths = listings.flatMap(({ files }, at) =>
        relations[at]!.kind === "file" ? files.map(({ path }) => path) : [],
      );
      // Settings hold for a whole database, so a query that has some gets its own.
      const shelf = settings.length > 0 ? new Shelf(new Set(paths), settings) : this.shelfFor(paths);
      const connecting = shelf.connect(call);
      if (settings.length > 0) void shelf.close();
      const session = await connecting;
      let hasGiven = false;
      try {
        const readings: Reading[] = [];
        for (const [at, relation] of relations.entries())
          readings.push(await shelf.read(relation, listings[at]!, session, call));
        for await (const result of work(session, readings)) {
          if (!hasGiven && changed()) break;
          hasGiven = true;
          yield result;
        }
        if (hasGiven && !changed()) return;
      } catch (error) {
        if (call.aborted || !changed()) throw error;
      } finally {
        await session.close();
      }
      if (hasGiven || attempt === ATTEMPTS) {
        const name = (changed() ?? relations[0]!).name;
        throw new EngineError(
          "source",
          `A file of ${name} changed while it was being read. Run again once it is complete.`,
        );
      }
    }
  }

  /** DuckDB's list of readable files cannot grow, so a glob that finds a new one gets a new database. */
  private shelfFor(paths: readonly string[]): Shelf {
    const old = this.shared;
    if (old && paths.every((path) => old.paths.has(path))) return old;
    const { root, relations } = this.spec;
    const known =
      old?.paths ?? relations.flatMap((relation) => (relation.kind === "file" ? [resolve(root, relation.path)] : []));
    void old?.close();
    return (this.shared = new Shelf(new Set([...known, ...paths])));
  }

  private relationsIn({ tables, withNames }: Statement): FileRelation[] {
    const { relations } = this.spec;
    const found = [...tables].flatMap((table) => {
      const [relation] = matchName(table, relations, ({ name }) => name);
      if (relation || withNames.has(table.toLowerCase())) return relation ?? [];
      const hint = didYouMean(
        table,
        relations.map(({ name }) => name),
      );
      throw new EngineError(
        "sql",
        `There is no file dataset named ${table}.${hint || " To read a file, declare it as a dataset and use its name."}`,
      );
    });
    return [...new Set(found)];
  }
}

async function first<T>(items: AsyncIterable<T>): Promise<T> {
  for await (const item of items) return item;
  throw new Error("The work gave no result.");
}
