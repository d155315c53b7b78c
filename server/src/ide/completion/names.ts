import type { Span } from "../../base/text/location";
import { dataColumns } from "../../compile/names";
import { writeName, writeTable } from "../../language/model/values";
import type { Column, Table } from "../../language/sql/catalog";
import { sameName } from "../../language/sql/scopes/resolve";
import { namePartsIn } from "../calls";
import type { Schema } from "../schema";
import { bestMatches, bestNames, columnItem, type Completions, type Item, MOST_TABLES, tableItem } from "./items";

/** A table's columns as a setting spells them, less those that are listed already. The suitable ones are first. */
export function columnItems(table: Table | undefined, listed: string, suits: (column: Column) => boolean): Item[] {
  const taken = new Set(listed.split(/[,[\]]/).flatMap(namePartsIn));
  const columns = (table ? dataColumns(table) : []).filter(({ name }) => !taken.has(name));
  return [...columns.filter(suits), ...columns.filter((column) => !suits(column))].map((column) =>
    columnItem(column, writeName(column.name)),
  );
}

/** The tables of one schema when its name was typed, else those of all, and the schemas themselves. */
export function tableCompletions(
  schema: Schema,
  qualifier: string | undefined,
  typed: string,
  span: Span,
  spell: (...parts: string[]) => string,
): Completions {
  const all =
    qualifier === undefined ? schema.tables : schema.tables.filter((each) => sameName(each.schema, qualifier));
  const tables = bestMatches(all, typed).map((table) => ({
    table,
    parts: qualifier ? [table.name] : schema.partsOf(table),
  }));
  const items = tables
    .sort((a, b) => a.parts.length - b.parts.length)
    .map(({ table, parts }) => tableItem(table, spell(...parts)));
  const names = qualifier === undefined && schema.schemaNames.length > 1 ? schema.schemaNames : [];
  const prefixes = bestNames(names, typed).map((label): Item => ({
    label,
    kind: "schema",
    insert: `${spell(label)}.`,
    next: "completion",
  }));
  return { span, items: [...items, ...prefixes], isCut: all.length > MOST_TABLES };
}

/** For `table:` and for a template's table. `written` is the argument up to the name at the cursor. */
export function settingTables(schema: Schema, written: string, typed: string, span: Span): Completions {
  const qualifier = written.endsWith(".") ? namePartsIn(written).at(-1) : undefined;
  return tableCompletions(schema, qualifier, typed, span, writeTable);
}
