import { trino } from "../../dialects/trino";
import type { Catalog, Column, Table, TableRef } from "../../sql/catalog";
import type { EngineError } from "../engine";
import type { Select } from "../server/driver";
import { badUrl } from "../server/address";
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
  const inSchema = only?.schema ? `table_schema = ${nameLiteral(only.schema)}` : "table_schema <> 'information_schema'";
  const where = only ? `${inSchema} AND table_name = ${nameLiteral(only.name)}` : inSchema;
  const views = `${trino.quoteName(catalog)}.information_schema`;
  // A table's own row has position 0, and comes before its columns.
  const rows = await select(`SELECT table_schema, table_name, 0, NULL, table_type FROM ${views}.tables WHERE ${where}
    UNION ALL SELECT table_schema, table_name, ordinal_position, column_name, data_type FROM ${views}.columns WHERE ${where}
    ORDER BY 1, 2, 3`).catch(async (error: EngineError) => {
    if (error.kind !== "sql") throw error;
    const found = await select(`SELECT 1 FROM system.metadata.catalogs WHERE catalog_name = ${nameLiteral(catalog)}`);
    if (found.length > 0) throw error;
    if (catalog === target.catalog) throw badUrl(`names the catalog ${catalog}, which the server does not have.`);
    return [];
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
  return { defaultSchemas, tables };
}
