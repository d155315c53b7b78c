import { cached } from "../base/text/groups";
import { matchTables, refOf } from "../compile/names";
import { type Engine, EngineError } from "../engines/engine";
import type { TableName } from "../language/model/types";
import type { Catalog, TableRef } from "../language/sql/catalog";

const NO_TABLES: Catalog = { defaultSchemas: [], tables: [] };

/** One engine's catalog as one run sees it. Only the tables that rules name are read, unless one is missing. */
export class SourceCatalog {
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
    const found = await Promise.all(refs.map((ref) => this.lookUp(ref)));
    const catalog = merged(found);
    // The nearest name can only be found in the whole.
    return refs.every((ref) => matchTables(ref, catalog).length > 0) ? catalog : this.whole();
  }

  /** A catalog with those of some more tables that the source has. */
  async adding(known: Catalog, refs: readonly TableRef[]): Promise<Catalog> {
    const missing = refs.filter((ref) => matchTables(ref, known).length === 0);
    return merged([...(await Promise.all(missing.map((ref) => this.lookUp(ref)))), known]);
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
    return (await this.lookUp({ name: "" })).defaultSchemas;
  }

  private lookUp(ref: TableRef): Promise<Catalog> {
    return cached(this.lookups, JSON.stringify(ref), () => this.read(ref));
  }

  /** A server that is down, or refuses the password, is tried once and not once for each table. */
  private async read(ref: TableRef): Promise<Catalog> {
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

function merged(catalogs: readonly Catalog[]): Catalog {
  const [first = NO_TABLES, another] = catalogs;
  if (!another) return first;
  const all = catalogs.flatMap(({ tables }) => tables);
  const tables = new Map(all.map((table) => [JSON.stringify([table.catalog, table.schema, table.name]), table]));
  return { defaultSchemas: first.defaultSchemas, tables: [...tables.values()] };
}
