import { countWhere } from "../compile/conditions";
import { dataColumns, resolveColumn } from "../compile/names";
import type { RowsSql } from "../compile/rows-sql";
import { columnOperand } from "../compile/values";
import { LIMITS } from "../base/limits";
import type { Name } from "../language/model/types";
import { type Column, isNumeric } from "../language/sql/catalog";
import { UserError } from "../base/text/location";
import { mapped } from "../base/text/mapped";
import type { MeasureOf, Reading } from "./kind";

/** The columns to look in. One that is named may also be of no declared type. */
export function outlierColumns({ columns, by }: MeasureOf<"outliers">, rows: RowsSql): Column[] {
  const found =
    columns === "*"
      ? besideKeys(by, rows).filter(({ kind }) => isNumeric(kind))
      : columns.map((name) => numeric(name, rows));
  if (found.length > LIMITS.outlierColumns) {
    throw new UserError(
      `One rule can look for outliers in at most ${LIMITS.outlierColumns} columns, and this has ${found.length}. Name them in several rules.`,
    );
  }
  if (found.length === 0)
    throw new UserError(`${rows.table!.name} has no numeric column but its keys, so "*" stands for none.`);
  return found;
}

/** A file's columns that `*` leaves out because a few stray words have turned their numbers into text. */
export async function spoiltColumns({ by }: MeasureOf<"outliers">, { rows, planner }: Reading): Promise<string[]> {
  if (rows.dataset.source?.kind !== "file") return [];
  const texts = besideKeys(by, rows).filter(({ kind }) => kind === "text");
  const found = texts.map(async (column) => {
    const operand = columnOperand(column, rows.dialect);
    const aggregates = [mapped`count(${operand.sql})`, countWhere(rows.macro("is_numeral", operand), rows.dialect)];
    const [values = 0, numerals = 0] = (await planner.ask({ rows, aggregates })).map(({ cell }) => Number(cell));
    return numerals < values && numerals > values / 2 ? [column.name] : [];
  });
  return (await Promise.all(found)).flat();
}

function besideKeys(by: readonly Name[], { table, dataset }: RowsSql): Column[] {
  const keys = new Set([
    ...[...dataset.key, ...by].map((name) => resolveColumn(name, [table!]).name),
    ...table!.foreignKeys.flatMap(({ columns }) => columns),
  ]);
  return dataColumns(table!).filter(({ name }) => !keys.has(name));
}

function numeric(name: Name, { table }: RowsSql): Column {
  const column = resolveColumn(name, [table!]);
  // One odd cell makes text of a file's column of numbers.
  if (isNumeric(column.kind) || column.kind === "other" || (column.kind === "text" && table?.oddCellTest))
    return column;
  throw new UserError(
    `"outliers" takes numeric columns, and "${column.name}" has the type ${column.type}.`,
    name.location,
  );
}
