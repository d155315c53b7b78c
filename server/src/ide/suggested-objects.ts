import type { Column, Table } from "../language/sql/catalog";
import { namedObjects } from "../language/sql/objects";
import { outlineOf } from "../language/sql/scopes/read";
import { sameName } from "../language/sql/scopes/resolve";
import { unquote } from "../language/sql/tokens";
import type { Block } from "../language/syntax/tree";
import type { Schema } from "./schema";

/** A table, or one of its columns, that a rule can be linked to. */
export interface SuggestedObject {
  readonly table: Table;
  readonly column?: Column;
}

/** The objects of the catalog that a query names: each table, then its columns, those that the query filters on first. */
export async function suggestedObjects(sql: string, schema: Schema): Promise<SuggestedObject[]> {
  const named = await namedObjects(sql, schema.dialect);
  const tables = new Set([schema.own, ...named.tables.map((parts) => schema.find(parts))].filter((table) => !!table));
  const filtered = outlineOf(sql, schema.dialect, true)
    .references.filter(({ role, clause }) => role === "column" && (clause === "where" || clause === "having"))
    .map(({ parts }) => unquote(parts.at(-1)!));
  const rank = ({ name }: Column): number => (filtered.some((each) => sameName(each, name)) ? 0 : 1);
  const isOthers = (qualifier: string | undefined, table: Table): boolean =>
    !sameName(qualifier, table.name) && [...tables].some(({ name }) => sameName(qualifier, name));
  return [...tables].flatMap((table) => {
    const columns = named.columns
      .filter((column) => !isOthers(column.table, table))
      .flatMap(({ name }) => table.columns.find((column) => sameName(column.name, name)) ?? []);
    return [{ table }, ...[...new Set(columns)].sort((a, b) => rank(a) - rank(b)).map((column) => ({ table, column }))];
  });
}

/** The SQL of a rule's measure, as a query. */
export function queryOf(block: Block): string | undefined {
  const setting = block.settings.find(({ name }) => ["failed_rows", "metric", "expect", "forbid"].includes(name));
  const text = setting?.value.text;
  if (!text || setting.name === "failed_rows" || /^\s*(select|with)\b/i.test(text)) return text;
  return setting.name === "metric" ? `SELECT ${text}\nFROM \${tableName}` : `SELECT 1 FROM \${tableName} WHERE ${text}`;
}
