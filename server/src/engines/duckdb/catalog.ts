import type { Catalog, TableRef } from "../../language/sql/catalog";
import { TableList } from "../table-list";
import { columnOf } from "./cells";
import type { DuckDbSession } from "./session";
import { quoteText } from "./text";

export async function readCatalog(session: DuckDbSession, only?: TableRef): Promise<Catalog> {
  const wanted = [
    "database_name = current_database()",
    ...(only ? [`lower(table_name) = lower(${quoteText(only.name)})`] : []),
    ...(only?.schema === undefined ? [] : [`lower(schema_name) = lower(${quoteText(only.schema)})`]),
  ].join(" AND ");
  const columns = await session.rows(`
    SELECT schema_name, table_name, table_oid IN (SELECT view_oid FROM duckdb_views()), column_name, data_type
    FROM duckdb_columns() WHERE ${wanted} AND NOT internal ORDER BY schema_name, table_name, column_index`);
  const keys = await session.rows(`
    SELECT schema_name, table_name, to_json(constraint_column_names), referenced_table, to_json(referenced_column_names)
    FROM duckdb_constraints() WHERE ${wanted} AND constraint_type IN ('PRIMARY KEY', 'FOREIGN KEY')`);

  const tables = new TableList();
  for (const [schema, name, isView, column, type] of columns as [string, string, string, string, string][]) {
    tables.add({ schema, name, isView: isView === "true" }).columns.push(columnOf(column, type));
  }
  for (const [schema, name, from, target, to] of keys as [string, string, string, string | null, string][]) {
    const table = tables.find(schema, name);
    if (target === null) table?.primaryKey.push(...namesIn(from));
    else table?.foreignKeys.push({ columns: namesIn(from), table: { schema, name: target }, to: namesIn(to) });
  }
  const current = await session.rows("SELECT current_schema()");
  return { defaultSchemas: current.flatMap(([schema]) => schema ?? []), tables: tables.all };
}

const namesIn = (json: string): string[] => JSON.parse(json) as string[];
