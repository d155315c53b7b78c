import Big from "big.js";
import { mapped, MappedText } from "../base/text/mapped";
import { counted, listOf, messageOf } from "../base/text/prose";
import { RECORD_COUNT, type Statistic, STATISTICS } from "../compile/metric-names";
import { resolveColumn } from "../compile/names";
import { EngineError } from "../engines/engine";
import type { Name, Sql } from "../language/model/types";
import { isNumeric } from "../language/sql/catalog";
import type { Reading } from "../plan/reading";
import { all, type Work } from "../plan/work";
import { UnknownName } from "../python/answers";
import type { TypedCell } from "../python/messages";
import { countTrue } from "./counting";
import { numberStatement, readNumber } from "./numbers";
import { countStrays, missingValues, type Stray } from "./strays";

// These are the definitions of the built-in templates of the same names.
const OF_NUMBERS: Readonly<Record<Statistic, string>> = {
  MIN: "${of_numbers(column, ${as_written(column, min(${number(column)}))})}",
  MAX: "${of_numbers(column, ${as_written(column, max(${number(column)}))})}",
  AVG: "${of_numbers(column, ${mean(column)})}",
  SUM: "${of_numbers(column, ${total(column)})}",
  STDDEV: "${of_numbers(column, stddev_samp(${float(${amount(column)})}))}",
  COUNT_NULL: "count(*) - count(${column})",
  COUNT_DISTINCT: "count(DISTINCT ${key(column)})",
};
const STDDEV_IN_TWO_PASSES = `SELECT \${of_numbers(column, sqrt(sum(pow(\${amount(column)} - dq_mean, 2)) / (count(\${column}) - 1)))}
  FROM \${tableName}, (SELECT avg(\${amount(column)}) AS dq_mean FROM \${tableName})`;

export interface BuiltInMetric extends TypedCell {
  /** The cells that it took for values, with their counts. */
  readonly strays?: readonly [Stray, number][];
}

/** Undefined for a name that is not of a built-in metric. Those of one round share a scan. */
export function* readBuiltInMetric(name: string, reading: Reading): Work<BuiltInMetric | undefined> {
  const isFolder = reading.rows.dataset.source?.kind === "folder";
  if (name === RECORD_COUNT || (isFolder && name === "basic:COUNT_FILES"))
    return yield* readAmount("count(*)", reading);
  if (isFolder && name === "basic:SIZE") return yield* readAmount("coalesce(sum(size), 0)", reading);
  const [, written, column] = /^col_stats:([^:]*):(.*)$/s.exec(name) ?? [];
  if (column === undefined) return undefined;
  const statistic = STATISTICS.find((known) => known === written);
  if (!statistic) throw new UnknownName(`"${written}" is not a statistic. Use ${listOf(STATISTICS)}.`);
  return yield* readStatistic(statistic, columnNamed(column, reading), reading);
}

/** A column that a script names. */
export function columnNamed(text: string, { rows }: Reading): Name {
  const { location } = rows.dataset;
  try {
    return { text: resolveColumn({ text, location }, [rows.table!]).name, location };
  } catch (error) {
    throw new UnknownName(messageOf(error));
  }
}

function* readStatistic(statistic: Statistic, name: Name, reading: Reading): Work<BuiltInMetric> {
  const { rows } = reading;
  if (rows.table!.typeless) return { cell: statistic.startsWith("COUNT") ? "0" : null, kind: "integer" };
  if (statistic === "COUNT_NULL") {
    const missing = missingValues(resolveColumn(name, [rows.table!]), rows);
    const [count, strays] = yield* all([
      readAmount(OF_NUMBERS[statistic], reading, name),
      countStrays(missing, reading),
    ]);
    return { ...count, strays };
  }
  const { kind = "other" } = rows.column(name);
  if ((statistic !== "MIN" && statistic !== "MAX") || isNumeric(kind) || kind === "boolean") {
    const lacksFunction = statistic === "STDDEV" && !rows.dialect.functions.includes("stddev_samp");
    return yield* readAmount(lacksFunction ? STDDEV_IN_TWO_PASSES : OF_NUMBERS[statistic], reading, name);
  }
  // In a file, a column of text may hold values, and is ordered by them.
  const isText = kind === "text" && rows.dataset.source?.kind !== "file";
  const aggregate = `${statistic}(${isText ? "${text(column)}" : "${column}"})`;
  const asText = (kind === "text" && rows.dialect.backToText?.(aggregate)) || aggregate;
  const [found] = yield* reading.aggregate([rows.expand(sqlOf(asText, name))]);
  const extreme = {
    cell: found!.cell,
    kind: kind === "other" || (kind === "text" && !isText) ? found!.column.kind : kind,
  };
  const mayBeNumerals = extreme.kind === "text" || (kind === "other" && rows.dialect.looseTypes !== undefined);
  const number = mayBeNumerals ? yield* readAmongNumerals(statistic, name, reading) : null;
  // Where the two orders agree, a code such as 007 stays as it was written.
  return number === null || Number(number) === Number(extreme.cell) ? extreme : { ...extreme, cell: number };
}

/** As text, 997 is above 4983. Null unless most of the column's values are numerals. */
function* readAmongNumerals(statistic: Statistic, name: Name, reading: Reading): Work<string | null> {
  const { rows } = reading;
  const operand = { ...rows.column(name), kind: "text" as const };
  const isNumeral = countTrue(mapped`${rows.macro("is_numeral", operand)}`, rows.dialect);
  const [values = 0, numerals = 0] = yield* reading.counts([mapped`count(${operand.sql})`, isNumeral]);
  if (numerals * 2 <= values) return null;
  if (numerals < values)
    throw new EngineError(
      "sql",
      `"${name.text}" holds other text among its numerals in ${counted(values - numerals, "row")}.`,
    );
  const aggregates = [mapped`${statistic}(${rows.macro("number", operand)})`];
  const number = yield* readNumber({ purpose: "value", scan: { rows, aggregates } }, reading);
  // Without the zeros that the engine's decimal type adds.
  return number && new Big(number).toFixed();
}

function* readAmount(sql: string, reading: Reading, column?: Name): Work<TypedCell> {
  const statement = numberStatement("value", sqlOf(sql, column), reading.rows);
  return { cell: yield* readNumber(statement, reading), kind: "decimal" };
}

function sqlOf(text: string, name: Name | undefined): Sql {
  const bindings: Sql["bindings"] = new Map(name && [["column", { type: "column", name, location: name.location }]]);
  return { source: MappedText.standingFor(text, name?.location), bindings };
}
