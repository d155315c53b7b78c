import { dataColumns, resolveColumn } from "../compile/names";
import type { RowsSql } from "../compile/rows-sql";
import { LIMITS } from "../limits";
import type { Name } from "../model/types";
import { type Column, isNumeric } from "../sql/catalog";
import { UserError } from "../text/location";
import type { MeasureOf } from "./kind";

/** The columns to look in. One that is named may also be of no declared type. */
export function outlierColumns({ columns, by }: MeasureOf<"outliers">, rows: RowsSql): Column[] {
  const found = columns === "*" ? allNumeric(by, rows) : columns.map((name) => numeric(name, rows));
  if (found.length > LIMITS.outlierColumns) {
    throw new UserError(
      `One rule can look for outliers in at most ${LIMITS.outlierColumns} columns, and this has ${found.length}. Name them in several rules.`,
    );
  }
  if (found.length === 0)
    throw new UserError(`${rows.table!.name} has no numeric column but its keys, so "*" stands for none.`);
  return found;
}

function allNumeric(by: readonly Name[], { table, dataset }: RowsSql): Column[] {
  const keys = new Set([
    ...[...dataset.key, ...by].map((name) => resolveColumn(name, [table!]).name),
    ...table!.foreignKeys.flatMap(({ columns }) => columns),
  ]);
  return dataColumns(table!).filter(({ name, kind }) => isNumeric(kind) && !keys.has(name));
}

function numeric(name: Name, { table }: RowsSql): Column {
  const column = resolveColumn(name, [table!]);
  if (isNumeric(column.kind) || column.kind === "other") return column;
  throw new UserError(
    `"outliers" takes numeric columns, and "${column.name}" has the type ${column.type}.`,
    name.location,
  );
}
