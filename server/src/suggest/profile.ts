import { dataColumns, tableSql } from "../compile/names";
import type { Dialect } from "../dialects";
import { type Cell, type Engine, type Row, takeRows } from "../engines/engine";
import { type Column, isNumeric, isTemporal, type Table } from "../language/sql/catalog";
import type { Refusals } from "./refusals";

const SAMPLE_ROWS = 20_000;
const SAMPLE_CELLS = 400_000;
const MOST_SET_VALUES = 20;
/** Columns are counted by value together, in one scan, while they make no more groups than this. */
const MOST_GROUPS = 5_000;
const ISO_TIME = /^\d{4}-\d\d-\d\d([ T]\d\d:\d\d.*)?$/;

export type Role = "number" | "time" | "text" | "other";

export interface ColumnFacts {
  readonly name: string;
  readonly role: Role;
  /** Its cell in each row of the sample. */
  readonly cells: readonly Cell[];
  /** Those that are not NULL. */
  readonly values: readonly string[];
  /** This and the rest are of the whole table. */
  readonly filled: number;
  readonly min?: string;
  readonly max?: string;
  /** Rows by value, when the values are few. */
  readonly counts?: ReadonlyMap<string, number>;
}

export interface Profile {
  readonly table: Table;
  readonly rows: number;
  readonly columns: readonly ColumnFacts[];
}

/** Reads a table's first rows, then its totals in one scan, then the counts of its small sets of values. */
export async function profileTable(
  table: Table,
  engine: Engine,
  dialect: Dialect,
  { reasons, uncountable }: Refusals,
  signal?: AbortSignal,
): Promise<Profile> {
  const select = async (parts: readonly string[], rest = ""): Promise<readonly Row[]> =>
    (await takeRows(engine.query(`SELECT ${parts.join(", ")} FROM ${tableSql(table, dialect)} ${rest}`, { signal })))
      .rows;
  const quote = ({ name }: { name: string }): string => dialect.quoteName(name);
  // A rule file cannot spell a name with a line break in it. Each column takes up to three totals.
  const columns = dataColumns(table)
    .filter(({ name }) => !/\p{Cc}/u.test(name) && !uncountable.has(name))
    .slice(0, Math.floor((dialect.maxColumns - 1) / 3));
  if (columns.length === 0) return { table, rows: 0, columns: [] };

  const sample = await select(
    columns.map((column) =>
      column.kind === "binary" || column.kind === "json" || reasons.has(column.name) ? "NULL" : quote(column),
    ),
    dialect.limit(Math.min(SAMPLE_ROWS, Math.floor(SAMPLE_CELLS / columns.length))),
  );
  const sampled = columns.map((column, index) => {
    const cells = sample.map((row) => row[index] ?? null);
    const values = cells.filter((cell) => cell !== null);
    return {
      name: column.name,
      cells,
      values,
      role: reasons.has(column.name) ? "other" : roleOf(column, values, dialect),
    };
  });

  const [totals] = await select([
    "count(*)",
    ...sampled.flatMap((column) => {
      const isOrdered = column.role === "number" || column.role === "time";
      return ["count", "min", "max"].map((total) =>
        total === "count" || isOrdered ? `${total}(${quote(column)})` : "NULL",
      );
    }),
  ]);

  const counts = new Map<string, Map<string, number>>();
  for (const pack of packsOf(sampled)) {
    const names = pack.map(quote);
    const limit = MOST_GROUPS * 4;
    const groups = await select([...names, "count(*)"], `GROUP BY ${names.join(", ")} ${dialect.limit(limit)}`);
    for (const [index, { name }] of groups.length < limit ? pack.entries() : []) {
      const byValue = new Map<string, number>();
      for (const { [index]: value, [pack.length]: rows } of groups) {
        if (typeof value === "string") byValue.set(value, (byValue.get(value) ?? 0) + Number(rows));
      }
      if (byValue.size <= MOST_SET_VALUES) counts.set(name, byValue);
    }
  }

  return {
    table,
    rows: Number(totals![0]),
    columns: sampled.map((column, index) => {
      const [filled, min, max] = totals!.slice(1 + index * 3);
      return {
        ...column,
        filled: Number(filled),
        min: min ?? undefined,
        max: max ?? undefined,
        counts: counts.get(column.name),
      };
    }),
  };
}

function roleOf({ kind }: Column, values: readonly string[], dialect: Dialect): Role {
  if (isNumeric(kind)) return "number";
  if (isTemporal(kind)) return "time";
  if (!dialect.looseTypes || values.length === 0 || (kind !== "text" && kind !== "other")) {
    return kind === "text" ? "text" : "other";
  }
  // SQLite keeps times as text, and its columns need no type.
  if (values.every((value) => ISO_TIME.test(value))) return "time";
  return kind === "other" && values.every((value) => /^-?\d+(\.\d+)?$/.test(value)) ? "number" : "text";
}

function packsOf<Facts extends Pick<ColumnFacts, "role" | "values">>(columns: readonly Facts[]): Facts[][] {
  const packs: Facts[][] = [];
  let groups = Infinity;
  for (const column of columns.filter(({ role }) => role === "text" || role === "number")) {
    const distinct = new Set(column.values).size;
    if (distinct < 2 || distinct > MOST_SET_VALUES || distinct * 2 > column.values.length) continue;
    if ((groups *= distinct + 1) > MOST_GROUPS) {
      packs.push([]);
      groups = distinct + 1;
    }
    packs.at(-1)!.push(column);
  }
  return packs;
}
