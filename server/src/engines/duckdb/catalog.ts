import type { Catalog, Column, ForeignKey, Table, TableRef } from "../../language/sql/catalog";
import { columnOf } from "./cells";
import type { Session } from "./session";
import { quoteText } from "./text";

interface Draft extends Table {
  readonly columns: Column[];
  readonly primaryKey: string[];
  readonly foreignKeys: ForeignKey[];
}

export async function readCatalog(session: Session, only?: TableRef): Promise<Catalog> {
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

  const tables = new Map<string, Draft>();
  for (const [schema, name, isView, column, type] of columns as [string, string, string, string, string][]) {
    const id = `${schema}\0${name}`;
    if (!tables.has(id)) {
      tables.set(id, { schema, name, isView: isView === "true", columns: [], primaryKey: [], foreignKeys: [] });
    }
    tables.get(id)!.columns.push(columnOf(column, type));
  }
  for (const [schema, name, from, target, to] of keys as [string, string, string, string | null, string][]) {
    const table = tables.get(`${schema}\0${name}`);
    if (target === null) table?.primaryKey.push(...namesIn(from));
    else table?.foreignKeys.push({ columns: namesIn(from), table: { schema, name: target }, to: namesIn(to) });
  }
  const current = await session.rows("SELECT current_schema()");
  return { defaultSchemas: current.flatMap(([schema]) => schema ?? []), tables: [...tables.values()] };
}

const namesIn = (json: string): string[] => JSON.parse(json) as string[];
