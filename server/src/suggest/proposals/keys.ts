import { counted, grouped } from "../../base/text/prose";
import { writeColumns, writeTable } from "../../language/model/values";
import type { Table, TableRef } from "../../language/sql/catalog";
import type { ColumnFacts, Profile } from "../profile";
import { about, isNamed, type Proposal, wordsOf } from "../proposal";

export const IDENTIFIER = "id|key|uuid|guid|no|nr|number|code|sku|ref";
/** With fewer rows, any column may be free of repeats by chance. */
const ROWS_FOR_UNIQUE = 50;

/** The other tables of the source. */
export interface Neighbours {
  findTable(name: string): Promise<Table | undefined>;
  /** Left out of names, so that the rules also work where it is another. */
  readonly defaultSchema: string | undefined;
}

function distinctShare(columns: readonly ColumnFacts[]): number {
  const keys = columns[0]!.cells.map((_, row) => columns.map(({ cells }) => cells[row]));
  const whole = keys.filter((key) => !key.includes(null));
  return new Set(whole.map((key) => JSON.stringify(key))).size / Math.max(whole.length, 1);
}

/** The declared primary key, or else the leading columns that tell the rows apart. */
export function findKey({ table, columns }: Profile): readonly string[] {
  if (table.primaryKey.length > 0) return table.primaryKey;
  const own = (column: ColumnFacts): boolean =>
    tableNames(column.name).some((name) => table.name.toLowerCase().startsWith(name));
  const named = columns.find((column) => wordsOf(column.name) === "_id_" || own(column));
  const [first, second] = columns;
  const isCode = (column: ColumnFacts | undefined): column is ColumnFacts =>
    column !== undefined && column.role !== "time" && column.values.every((value) => /^[^\s.]+$/.test(value));
  if (named && distinctShare([named]) >= 0.98) return [named.name];
  if (!isCode(first) || first.values.length === 0) return [];
  const isIdentifier = isNamed(first, IDENTIFIER);
  const share = distinctShare([first]);
  const hasEnoughRows = first.values.length >= ROWS_FOR_UNIQUE;
  if (isIdentifier ? share >= 0.98 : share === 1 && hasEnoughRows) return [first.name];
  const isPart = second && (second.role === "time" || isNamed(second, `${IDENTIFIER}|line|position|seq`));
  const isPair = isIdentifier && isPart && hasEnoughRows && share < 0.8;
  return isPair && distinctShare([first, second]) === 1 ? [first.name, second.name] : [];
}

export function proposeKeys(profile: Profile, key: readonly string[]): Proposal[] {
  const { table, rows, columns } = profile;
  const evidence =
    table.primaryKey.length > 0 ? "The table's primary key." : `No NULL and no repeat in ${counted(rows, "row")}.`;
  const others = columns.filter(
    (column) =>
      !(key.length === 1 && key[0] === column.name) &&
      column.role === "text" &&
      isNamed(column, "uuid|guid|email|username|login|slug|sku|serial|iban|number|no|ref|reference") &&
      column.values.length >= ROWS_FOR_UNIQUE &&
      distinctShare([column]) === 1,
  );
  return [
    ...(key.length > 0 ? [{ name: "key_is_unique", use: `primary_key(${writeColumns(key)})`, evidence }] : []),
    ...others.map((column) => about(column, "is_unique", "unique", `No repeat in ${grouped(column.filled)} values.`)),
  ];
}

/** The declared foreign keys, and the columns that are named after another table's key. */
export async function proposeReferences(
  { table, columns }: Profile,
  { findTable, defaultSchema }: Neighbours,
): Promise<Proposal[]> {
  const propose = (
    from: readonly string[],
    { schema, name }: TableRef,
    to: readonly string[],
    evidence: string,
  ): Proposal => {
    const target = writeTable(schema === defaultSchema ? undefined : schema, name);
    return {
      name: `${from.join("_")}_exists`,
      use: `references(${writeColumns(from)}, ${target}, ${writeColumns(to)})`,
      evidence,
    };
  };
  const proposals = table.foreignKeys.map((key) => propose(key.columns, key.table, key.to, "A declared foreign key."));
  for (const column of columns) {
    if (column.filled === 0 || table.foreignKeys.some((key) => key.columns.includes(column.name))) continue;
    for (const name of tableNames(column.name)) {
      const target = name === table.name.toLowerCase() ? undefined : await findTable(name);
      const to = target && keyOf(target, column.name);
      if (!to) continue;
      proposals.push(
        propose([column.name], target, [to], `All ${counted(column.filled, "value")} are in ${target.name}.`),
      );
      break;
    }
  }
  return proposals;
}

function keyOf({ primaryKey, columns }: Table, from: string): string | undefined {
  if (primaryKey.length === 1) return primaryKey[0];
  return (
    columns.find(({ name }) => wordsOf(name) === wordsOf(from)) ?? columns.find(({ name }) => wordsOf(name) === "_id_")
  )?.name;
}

/** The tables that a column such as `category_id` may point to. */
function tableNames(column: string): string[] {
  const stem = /^_(.+)_(id|key|code)_$/.exec(wordsOf(column))?.[1];
  return stem === undefined ? [] : [stem.replace(/([^aeiou])y$/, "$1ie").replace(/(s|x|ch|sh)$/, "$1e") + "s", stem];
}
