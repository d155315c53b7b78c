import type { Catalog, Table, TableRef } from "../language/sql/catalog";

/** The table that a name leads to, if the catalog lists it but could not list its columns. A query on it says why. */
export function unreadableTable({ defaultSchemas, tables }: Catalog, only: TableRef | undefined): Table | undefined {
  const schema = (only?.schema ?? defaultSchemas[0])?.toLowerCase();
  return only && tables.find((table) => table.columns.length === 0 && table.schema?.toLowerCase() === schema);
}
