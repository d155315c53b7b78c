import { readFileSync } from "node:fs";
import { storeAtRoot } from "../history/folder-store";
import type { Catalog, Table } from "../language/sql/catalog";

const VERSION = 1;

/** A catalog as last seen, so that editing works with no connection. It is only a cache: whatever fails is a miss. */
export function readCatalog(root: string, id: string): Catalog | undefined {
  try {
    const text = readFileSync(storeAtRoot(root).placeOf(pathOf(id)), "utf8");
    const { version, catalog } = JSON.parse(text) as { version: number; catalog: Catalog };
    const isSound = version === VERSION && areNames(catalog.defaultSchemas) && catalog.tables.every(isTable);
    return isSound ? catalog : undefined;
  } catch {
    return undefined;
  }
}

export async function writeCatalog(root: string, id: string, catalog: Catalog): Promise<void> {
  try {
    await storeAtRoot(root).write(pathOf(id), JSON.stringify({ version: VERSION, catalog }));
  } catch {
    // A project in a read-only folder is checked all the same.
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
