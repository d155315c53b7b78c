import { escape } from "mysql2";
import type { Catalog, Column, Table, TableRef } from "../../language/sql/catalog";
import type { Row } from "../engine";
import type { Select } from "../server/driver";
import { columnOf } from "./types";

interface Key {
  readonly columns: string[];
  readonly table: TableRef;
  readonly to: string[];
}

interface Draft extends Table {
  readonly columns: Column[];
  readonly primaryKey: string[];
  readonly foreignKeys: Key[];
}

export async function readCatalog(select: Select, database: string | undefined, only?: TableRef): Promise<Catalog> {
  const inSchema = only?.schema
    ? `lower(table_schema) = lower(${escape(only.schema)})`
    : "(table_schema = database() OR table_schema NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys'))";
  const where = only ? `${inSchema} AND lower(table_name) = lower(${escape(only.name)})` : inSchema;
  // MariaDB joins these views without an index, so they are joined here.
  const tableRows = await select(`SELECT table_schema, table_name, table_type FROM information_schema.tables
    WHERE ${where} ORDER BY 1, 2`);
  const tables = new Map<string, Draft>();
  for (const [schema, name, type] of tableRows) {
    // The server's comparison also ignores accents.
    if (only && name!.toLowerCase() !== only.name.toLowerCase()) continue;
    const table = { schema: schema!, name: name!, isView: type!.includes("VIEW") };
    tables.set(`${schema}\0${name}`, { ...table, columns: [], primaryKey: [], foreignKeys: [] });
  }
  const defaultSchemas = database === undefined ? [] : [database];
  if (tables.size === 0) return { defaultSchemas, tables: [] };

  // With exact names, the server opens that one table and lists no others.
  const [first] = tables.values();
  const scope =
    tables.size === 1 ? `table_schema = ${escape(first!.schema)} AND table_name = ${escape(first!.name)}` : where;
  const columnRows = await select(`SELECT table_schema, table_name, column_name, CAST(column_type AS CHAR), extra
    FROM information_schema.columns WHERE ${scope} ORDER BY ordinal_position`);
  for (const [schema, name, column, type, extra] of columnRows) {
    const visibility = extra?.includes("INVISIBLE") ? ({ invisible: true } as const) : {};
    tables.get(`${schema}\0${name}`)?.columns.push({ ...columnOf(column!, type!), ...visibility });
  }
  const keyRows = await select(`SELECT table_schema, table_name, constraint_name, column_name, referenced_table_schema,
      referenced_table_name, referenced_column_name
    FROM information_schema.key_column_usage WHERE ${scope} ORDER BY constraint_name, ordinal_position`);
  addKeys(tables, keyRows);
  return { defaultSchemas, tables: [...tables.values()] };
}

function addKeys(tables: ReadonlyMap<string, Draft>, rows: readonly Row[]): void {
  const keys = new Map<string, Key>();
  for (const [schema, name, constraint, column, toSchema, toTable, toColumn] of rows) {
    const table = tables.get(`${schema}\0${name}`);
    if (constraint === "PRIMARY") table?.primaryKey.push(column!);
    if (!table || !toTable) continue;
    const id = `${schema}\0${name}\0${constraint}`;
    let key = keys.get(id);
    if (!key) {
      key = { columns: [], table: { schema: toSchema!, name: toTable }, to: [] };
      keys.set(id, key);
      table.foreignKeys.push(key);
    }
    key.columns.push(column!);
    key.to.push(toColumn!);
  }
}
