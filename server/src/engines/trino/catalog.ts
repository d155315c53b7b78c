import { trino } from "../../dialects/trino";
import type { Catalog, Column, Table, TableRef } from "../../language/sql/catalog";
import type { EngineError, Row } from "../engine";
import type { Select } from "../server/driver";
import { badUrl } from "../server/address";
import { unreadableTable } from "../unreadable";
import type { Target } from "./target";
import { columnOf } from "./types";

/** Trino keeps every name in lower case, and only a plain equality is pushed down to the connector. */
function nameLiteral(name: string): string {
  return trino.literal({ type: "text", value: name.toLowerCase() });
}

export async function readCatalog(select: Select, target: Target, only?: TableRef): Promise<Catalog> {
  const catalog = only?.catalog?.toLowerCase() ?? target.catalog;
  if (catalog === undefined) throw badUrl("names no catalog. End it with /catalog/schema, or qualify the table.");
  const defaultSchemas = target.schema === undefined ? [] : [target.schema];
  const read = (schema: string | undefined): Promise<readonly Row[]> => select(listing(catalog, schema, only?.name));
  const rows = await read(only?.schema).catch(async (error: EngineError) => {
    if (error.kind !== "sql") throw error;
    const found = await select(`SELECT 1 FROM system.metadata.catalogs WHERE catalog_name = ${nameLiteral(catalog)}`);
    if (found.length === 0 && catalog === target.catalog) {
      throw badUrl(`names the catalog ${catalog}, which the server does not have.`);
    }
    if (found.length === 0) return [];
    // One broken table fails the whole listing, and a name with no schema needs none but the connection's.
    if (only?.schema || target.schema === undefined) throw error;
    return read(target.schema);
  });

  const tables: (Table & { columns: Column[] })[] = [];
  for (const [schema, name, position, column, type] of rows) {
    const last = tables.at(-1);
    if (position === "0") {
      tables.push({
        catalog,
        schema: schema!,
        name: name!,
        isView: type === "VIEW",
        columns: [],
        primaryKey: [],
        foreignKeys: [],
      });
    } else if (last?.schema === schema && last?.name === name) {
      last!.columns.push(columnOf(column!, type!));
    }
  }
  const broken = unreadableTable({ defaultSchemas, tables }, only);
  if (broken)
    await select(`SELECT * FROM ${[catalog, broken.schema ?? "", broken.name].map(trino.quoteName).join(".")} LIMIT 0`);
  return { defaultSchemas, tables };
}

/** A table's own row has position 0, and comes before its columns. */
function listing(catalog: string, schema: string | undefined, name: string | undefined): string {
  const inSchema = schema ? `table_schema = ${nameLiteral(schema)}` : "table_schema <> 'information_schema'";
  const where = name === undefined ? inSchema : `${inSchema} AND table_name = ${nameLiteral(name)}`;
  const views = `${trino.quoteName(catalog)}.information_schema`;
  return `SELECT table_schema, table_name, 0, NULL, table_type FROM ${views}.tables WHERE ${where}
    UNION ALL SELECT table_schema, table_name, ordinal_position, column_name, data_type FROM ${views}.columns WHERE ${where}
    ORDER BY 1, 2, 3`;
}
