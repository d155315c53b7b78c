import { readFileSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { prepareFolder, writeWhole } from "../history/folder";
import type { Catalog, Table } from "../language/sql/catalog";

const VERSION = 1;

/** Catalogs as last seen, so that editing works with no connection. It is only a cache: whatever fails is a miss. */
export class CatalogStore {
  private readonly folder: string;

  constructor(root: string) {
    this.folder = join(root, ".dqrule", "catalog");
  }

  read(id: string): Catalog | undefined {
    try {
      const { version, catalog } = JSON.parse(readFileSync(this.pathOf(id), "utf8")) as {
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
      prepareFolder(dirname(this.folder));
      await mkdir(this.folder, { recursive: true });
      await writeWhole(this.pathOf(id), JSON.stringify({ version: VERSION, catalog }));
    } catch {
      // A project in a read-only folder is checked all the same.
    }
  }

  private pathOf(id: string): string {
    return join(this.folder, `${id}.json`);
  }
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
