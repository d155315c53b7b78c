import type { Column, Table } from "../language/sql/catalog";
import { type NamedObjects, parsedObjects } from "../language/sql/objects";
import { namesIn } from "../language/sql/scopes/names";
import { outlineOf, tablesIn } from "../language/sql/scopes/read";
import { Resolver, sameName } from "../language/sql/scopes/resolve";
import { type Block, settingNamed } from "../language/syntax/tree";
import { KEYS_IN, SQL_MEASURES } from "../project/keys";
import type { Schema } from "./schema";

/** A table, or one of its columns, that a rule can be linked to. */
export interface SuggestedObject {
  readonly table: Table;
  readonly column?: Column;
}

/** The objects of the catalog that a query names: each table, then its columns, those that the query filters on first. */
export async function suggestedObjects(sql: string, schema: Schema): Promise<SuggestedObject[]> {
  const named = (await parsedObjects(sql, schema.dialect)) ?? objectsSoFar(sql, schema);
  const tables = new Set([schema.own, ...named.tables.map((parts) => schema.find(parts))].filter((table) => !!table));
  const rank = ({ name }: Column): number => (named.filtered.some((each) => sameName(each, name)) ? 0 : 1);
  const isOthers = (qualifier: string | undefined, table: Table): boolean =>
    !sameName(qualifier, table.name) && [...tables].some(({ name }) => sameName(qualifier, name));
  return [...tables].flatMap((table) => {
    const columns = named.columns
      .filter((column) => !isOthers(column.table, table))
      .flatMap(({ name }) => table.columns.find((column) => sameName(column.name, name)) ?? []);
    return [{ table }, ...[...new Set(columns)].sort((a, b) => rank(a) - rank(b)).map((column) => ({ table, column }))];
  });
}

/** For SQL that is half typed, deeply nested or in an engine's own syntax: the names that completion and hover see. */
function objectsSoFar(sql: string, schema: Schema): NamedObjects {
  const names = namesIn(outlineOf(sql, schema.dialect, true), new Resolver(schema));
  const columns = names.flatMap(({ meaning, reference }) =>
    meaning.kind === "column" ? { table: meaning.origin.table.name, name: meaning.origin.column.name, reference } : [],
  );
  return {
    tables: tablesIn(sql, schema.dialect).map((table) => table.names),
    columns,
    filtered: columns
      .filter(({ reference }) => /^(where|having)$/.test(reference?.clause ?? ""))
      .map(({ name }) => name),
  };
}

/** The SQL of a rule's measure, as a query. */
export function queryOf(block: Block): string | undefined {
  const setting = settingNamed(block, ...SQL_MEASURES.map(({ name }) => name));
  const [text, type] = [setting?.value.text, KEYS_IN.rule.get(setting?.name ?? "")?.type];
  if (!text || type === "query" || /^\s*(select|with)\b/i.test(text)) return text;
  return type === "metric" ? `SELECT ${text}\nFROM \${tableName}` : `SELECT 1 FROM \${tableName} WHERE ${text}`;
}
