import { UserError } from "../base/errors";
import { LIMITS } from "../base/limits";
import { mapped } from "../base/text/mapped";
import { countWhere } from "../compile/conditions";
import { dataColumns, resolveColumn } from "../compile/names";
import type { RowsSql } from "../compile/rows-sql";
import { columnOperand } from "../compile/values";
import type { Threshold } from "../language/model/judging-types";
import type { Measure, Name } from "../language/model/types";
import { type Column, isNumeric } from "../language/sql/catalog";
import type { Reading } from "../plan/reading";
import { all, type Work } from "../plan/work";

export interface Outliers extends Measure {
  readonly kind: "outliers";
  readonly columns: readonly Name[] | "*";
  readonly by: readonly Name[];
  readonly confidence: Threshold | undefined;
}

/** The columns to look in. One that is named may also be of no declared type. */
export function outlierColumns({ columns, by }: Outliers, rows: RowsSql): Column[] {
  const found =
    columns === "*"
      ? besideKeys(by, rows).filter(({ kind }) => isNumeric(kind))
      : columns.map((name) => numeric(name, rows));
  if (found.length > LIMITS.outlierColumns) {
    throw new UserError(
      "limit",
      `One rule can look for outliers in at most ${LIMITS.outlierColumns} columns, and this has ${found.length}. Name them in several rules.`,
    );
  }
  if (found.length === 0)
    throw new UserError("invalid", `${rows.table!.name} has no numeric column but its keys, so "*" stands for none.`);
  return found;
}

/** A file's columns that `*` leaves out because a few stray words have turned their numbers into text. */
export function* spoiltColumns({ columns, by }: Outliers, reading: Reading): Work<string[]> {
  const { rows } = reading;
  if (columns !== "*" || rows.dataset.source?.kind !== "file") return [];
  const texts = besideKeys(by, rows).filter(({ kind }) => kind === "text");
  const found = texts.map(function* (column): Work<string[]> {
    const operand = columnOperand(column, rows.dialect);
    const aggregates = [mapped`count(${operand.sql})`, countWhere(rows.macro("is_numeral", operand), rows.dialect)];
    const [values = 0, numerals = 0] = yield* reading.counts(aggregates);
    return numerals < values && numerals > values / 2 ? [column.name] : [];
  });
  return (yield* all(found)).flat();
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
  const message = `"outliers" takes numeric columns, and "${column.name}" has the type ${column.type}.`;
  throw new UserError("invalid", message, name.location);
}
