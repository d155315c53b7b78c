import { readFileSync } from "node:fs";
import { storeAtRoot } from "../history/folder-store";
import type { HistoryStore } from "../history/store";
import type { Catalog, Table } from "../language/sql/catalog";

const VERSION = 1;

/** Catalogs as last seen, so that editing works with no connection. It is only a cache: whatever fails is a miss. */
export class CatalogStore {
  private readonly store: HistoryStore;

  constructor(root: string) {
    this.store = storeAtRoot(root);
  }

  read(id: string): Catalog | undefined {
    try {
      const { version, catalog } = JSON.parse(readFileSync(this.store.placeOf(pathOf(id)), "utf8")) as {
        version: number;
        catalog: Catalog;
      };
      return version === VERSION && areNames(catalog.defaultSchemas) && catalog.tables.every(isTable)
        ? catalog
        : undefined;
    } catch {
      return undefined;
    }
  }

  async write(id: string, catalog: Catalog): Promise<void> {
    try {
      await this.store.write(pathOf(id), JSON.stringify({ version: VERSION, catalog }));
    } catch {
      // A project in a read-only folder is checked all the same.
    }
  }
}

function pathOf(id: string): string {
  return `catalog/${id}.json`;
}

function isTable({ name, schema = "", columns, primaryKey, foreignKeys }: Table): boolean {
  return (
    areNames([name, schema, ...primaryKey]) &&
    columns.every((column) => areNames([column.name, column.type])) &&
    foreignKeys.every((key) => areNames([key.table.name, ...key.columns, ...key.to]))
  );
}

function areNames(values: readonly unknown[]): boolean {
  return values.every((value) => typeof value === "string");
}
