import type { TextEdit } from "../../base/text/location";
import { dataColumns } from "../../compile/names";
import { writeName } from "../../language/model/values";
import type { Table, TableRef } from "../../language/sql/catalog";
import { settingNamed } from "../../language/syntax/tree";
import { bestMatches } from "../completion/items";
import type { BlockPath, FileContext } from "../context";
import { Schema } from "../schema";
import { queryOf, type SuggestedObject, suggestedObjects } from "../suggested-objects";
import { addKey, setKey } from "./settings";

export interface Link {
  readonly label: string;
  readonly isColumn: boolean;
  /** A column's type. */
  readonly detail: string;
  /** The rule's query names it. */
  readonly isSuggested: boolean;
  readonly edits: readonly TextEdit[];
}

/** A rule with SQL of its own, that does not say yet which table or column it is about. */
export function canLink(path: BlockPath): boolean {
  const block = path.at(-1);
  return block?.kind === "rule" && queryOf(block) !== undefined && !settingNamed(block, "column", "each");
}

/** The objects that the rule's query names, then the others in its source that match `search`. */
export async function linksFor(context: FileContext, path: BlockPath, search: string): Promise<Link[]> {
  const schema = Schema.at(context, path);
  const { own } = schema;
  // A rule that has a table already can be linked only to one of its columns.
  const isOpen = schema.ownName === undefined;
  const block = path.at(-1)!;
  const named = await suggestedObjects(queryOf(block) ?? "", schema);
  const suggested = named.filter(({ table, column }) => isOpen || (table === own && column));
  const withColumns = (table: TableRef): Table | [] =>
    schema.connection ? (table as Table) : (schema.find([table.name]) ?? []);
  const tables = isOpen ? schema.tables.flatMap(withColumns) : own ? [own] : [];
  const [tablePart = "", columnPart] = search.split(/\.(?=[^.]*$)/);
  const holders = columnPart === undefined ? tables : bestMatches(tables, tablePart.split(".").at(-1)!);
  const columns = holders.flatMap((table) =>
    dataColumns(table).map((column) => ({ name: column.name, table, column })),
  );
  const others: SuggestedObject[] = [
    ...(isOpen ? bestMatches(tables, search.split(".").at(-1)!).map((table) => ({ table })) : []),
    ...bestMatches(columns, columnPart ?? search),
  ];
  const isNew = (object: SuggestedObject): boolean =>
    !suggested.some(({ table, column }) => table === object.table && column === object.column);
  const after = isOpen ? undefined : block.settings.at(-1);
  const linkOf = ({ table, column }: SuggestedObject, isSuggested: boolean): Link => ({
    label: [...schema.partsOf(table), ...(column ? [column.name] : [])].join("."),
    isColumn: column !== undefined,
    detail: column?.type ?? "",
    isSuggested,
    edits: [
      ...(isOpen ? tableEdits(context, path, schema, table) : []),
      ...(column ? [addKey(context.tree, block, "column", writeName(column.name), after)] : []),
    ],
  });
  return [...suggested.map((each) => linkOf(each, true)), ...others.filter(isNew).map((each) => linkOf(each, false))];
}

function tableEdits({ tree }: FileContext, [block]: BlockPath, schema: Schema, table: Table): TextEdit[] {
  const name = schema.settingName(table);
  if (schema.connection) return [(settingNamed(block, "table") ? setKey : addKey)(tree, block!, "table", name)];
  const settings = schema
    .fileDataset(table.name)!
    .block.settings.filter((each) => ["file", "folder", "options", "sheet"].includes(each.name));
  return settings.map((each) => addKey(tree, block!, each.name, each.value.text.replace(/\s*\n\s*/g, " ")));
}
