import { matchTables, refOf } from "../compile/names";
import { type Engine, EngineError } from "../engines/engine";
import type { TableName } from "../language/model/types";
import type { Catalog, TableRef } from "../language/sql/catalog";
import { cached } from "../base/text/groups";

const NO_TABLES: Catalog = { defaultSchemas: [], tables: [] };

/** One engine's catalog as one run sees it. Only the tables that rules name are read, unless one is missing. */
export class RunCatalog {
  private readonly lookups = new Map<string, Promise<Catalog>>();
  private all: Promise<Catalog> | undefined;
  private firstContact: Promise<unknown> | undefined;

  constructor(
    private readonly engine: Engine,
    /** Whether a fault of the source is a fault of every table, as it is on a connection but not among files. */
    private readonly failsAsOne: boolean,
    private readonly signal: AbortSignal | undefined,
  ) {}

  whole(): Promise<Catalog> {
    return (this.all ??= this.engine.catalog(undefined, this.signal));
  }

  async holding(names: readonly TableName[]): Promise<Catalog> {
    const refs = names.map(refOf);
    const found = await Promise.all(
      refs.map((ref) => cached(this.lookups, JSON.stringify(ref), () => this.lookUp(ref))),
    );
    // The nearest name can only be found in the whole.
    if (found.some((catalog, index) => matchTables(refs[index]!, catalog).length === 0)) return this.whole();
    if (found.length < 2) return found[0] ?? NO_TABLES;
    const tables = new Map(
      found
        .flatMap(({ tables }) => tables)
        .map((table) => [JSON.stringify([table.catalog, table.schema, table.name]), table]),
    );
    return { defaultSchemas: found[0]!.defaultSchemas, tables: [...tables.values()] };
  }

  /** The first of some files that has rows, or none. Those after it are not read. */
  async firstWithRows(names: readonly TableName[]): Promise<TableName[]> {
    for (const name of names) {
      const [table] = matchTables(refOf(name), await this.holding([name]));
      if (table && !table.typeless) return [name];
    }
    return [];
  }

  /** Where bare table names are looked for. Any look-up tells it, so this one asks for no table. */
  async searchedSchemas(): Promise<readonly string[]> {
    return (await cached(this.lookups, "", () => this.lookUp({ name: "" }))).defaultSchemas;
  }

  /** A server that is down, or refuses the password, is tried once and not once for each table. */
  private async lookUp(ref: TableRef): Promise<Catalog> {
    if (this.firstContact) await this.firstContact;
    const lookup = this.engine.catalog(ref, this.signal);
    if (this.failsAsOne && !this.firstContact) {
      this.firstContact = lookup.catch((error: unknown) => {
        if (error instanceof EngineError && (error.kind === "source" || error.kind === "password")) throw error;
      });
      await this.firstContact;
    }
    return lookup;
  }
}
