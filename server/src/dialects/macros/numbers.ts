import Big from "big.js";
import { isNumeric } from "../../sql/catalog";
import { UserError } from "../../text/location";
import type { Operand } from "../dialect";
import { type Macros, numberArgument, surely, type Writer, wrongType } from "./definition";
import { matches } from "./text";

export const NUMERAL = String.raw`^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d{1,3})?$`;
const LARGEST_DOUBLE = "1.7976931348623157e308";
/** A product has the decimal places of both factors, and 38 digits must leave room for its whole part. */
const MOST_PLACES_OF_A_FACTOR = 10;

export function isSingle(writer: Writer, { kind, type = "" }: Operand): boolean {
  return writer.toSingle !== undefined && kind === "float" && /^(real|float4?)\b/i.test(type);
}

export function numberInText(writer: Writer, operand: Operand, pattern: string): string {
  return `CASE WHEN ${matches(writer, operand, pattern)} THEN ${writer.toDecimal(writer.toText(operand))} END`;
}

/** As `number`, to a double's precision. Undefined unless the operand is text that `number` may round or overflow. */
export function roughNumber(writer: Writer, operand: Operand): string | undefined {
  if (operand.kind !== "text" || operand.literal || !writer.parseDouble) return undefined;
  return `CASE WHEN ${matches(writer, operand, NUMERAL)} THEN ${writer.parseDouble(writer.toText(operand))} END`;
}

/** The value as a number, or NULL when it is none. In a column of text, a numeral counts. */
export function number(writer: Writer, operand: Operand): string {
  const { sql, kind, literal } = operand;
  if (literal?.type === "boolean") return literal.value ? "1" : "0";
  if (literal?.type === "text") {
    if (!new RegExp(NUMERAL).test(literal.value)) throw new UserError(`Expected a number, but got ${sql}.`);
    return writer.literal({ type: "number", value: literal.value });
  }
  if (literal !== undefined || kind === undefined) return sql;
  if (kind === "text") return numberInText(writer, operand, NUMERAL);
  if (!isNumeric(kind) && kind !== "boolean" && kind !== "other") throw wrongType(operand, "numbers");
  if (writer.storedAs) return `CASE WHEN ${writer.storedAs(sql, "number")} THEN ${sql} END`;
  if (kind === "other") return numberInText(writer, operand, NUMERAL);
  if (kind === "boolean") return `CASE WHEN ${sql} THEN 1 WHEN NOT ${sql} THEN 0 END`;
  const isNaN = writer.isNaN(operand);
  return isNaN === undefined ? sql : `CASE WHEN NOT (${isNaN}) THEN ${sql} END`;
}

/** As `number`, but never infinite, and in a type that is safe to add and subtract. */
function amount(writer: Writer, operand: Operand): string {
  const { sql, kind } = operand;
  const value = number(writer, operand);
  if (writer.storedAs && kind !== "text") {
    return `CASE WHEN ${writer.storedAs(sql, "number")} AND ${sql} - ${sql} = 0 THEN ${sql} END`;
  }
  if (kind === "integer") return writer.widen(sql);
  if (kind !== "float" && writer.isNaN(operand) === undefined) return value;
  const finite = `${sql} BETWEEN -${LARGEST_DOUBLE} AND ${LARGEST_DOUBLE}`;
  return `CASE WHEN ${finite} THEN ${kind === "float" ? writer.toDouble(sql) : sql} END`;
}

function rounding(writer: Writer, operand: Operand): string {
  const value = amount(writer, operand);
  const slack = `coalesce(abs(${value}), 0) * ${isSingle(writer, operand) ? "2e-7" : "1e-15"}`;
  if (writer.storedAs) return `CASE WHEN ${writer.storedAs(value, "float")} THEN ${slack} ELSE 0 END`;
  return operand.kind === "float" ? slack : "0";
}

function isMultiple(writer: Writer, operand: Operand, step: Big): string {
  const value = amount(writer, operand);
  const scale = `1${"0".repeat(Math.max(0, step.c.length - 1 - step.e))}`;
  const units = step.times(scale).toFixed();

  // A float is on the step when it is the nearest one to a multiple of it.
  const scaled = `round(${value} * ${writer.toDouble(`'${scale}'`)})`;
  const nearest = `${scaled} / ${writer.toDouble(`'${scale}'`)}`;
  const rounded = isSingle(writer, operand) ? writer.toDouble(writer.toSingle!(nearest)) : nearest;
  const onStep = `(${value} = floor(${value}) OR ${rounded} = ${value})`;
  const asFloat = units === "1" ? onStep : `${onStep} AND floor(${scaled} / ${units}) * ${units} = ${scaled}`;

  // MariaDB's remainder of a negative decimal can be -0, which it holds unequal to 0.
  if (!writer.storedAs) return surely(operand.kind === "float" ? asFloat : `abs(${value}) % ${step.toFixed()} = 0`);
  const asInteger = `${value} % ${units} * ${scale} % ${units} = 0`;
  return surely(`CASE WHEN ${writer.storedAs(value, "float")} THEN ${asFloat} ELSE ${asInteger} END`);
}

function isProduct(writer: Writer, product: Operand, a: Operand, b: Operand, tolerance: Operand): string {
  const overflows = ({ kind, type = "" }: Operand): boolean =>
    kind === "text" || Number(/,\s*(\d+)\)/.exec(type)?.[1]) > MOST_PLACES_OF_A_FACTOR;
  const inFloats = writer.hasShortDecimals && [a, b].some(overflows);
  const [p, x, y] = [product, a, b].map((operand) => {
    const cast: Operand = { sql: writer.toDouble(amount(writer, operand)), kind: "float" };
    const used = inFloats && operand.kind !== "float" ? cast : operand;
    return { value: amount(writer, used), off: rounding(writer, used) };
  });
  const allowed = `${p!.off} + ${x!.off} * abs(${y!.value}) + ${y!.off} * abs(${x!.value})`;
  return surely(`abs(${x!.value} * ${y!.value} - ${p!.value}) - ${tolerance.sql} <= ${allowed}`);
}

function tidy(writer: Writer, sql: string): string {
  return writer.tidy?.(sql) ?? sql;
}

export const NUMBER_MACROS: Macros = {
  number: {
    takes: ["value"],
    help: "The value as a number. NULL for NaN, and for text unless the column is of text and the value a numeral.",
    write: number,
  },
  amount: {
    takes: ["value"],
    help: "As `number`, NULL for an infinity too, in a type that is safe to add and subtract.",
    write: amount,
  },
  float: {
    takes: ["value"],
    help: "A number as a double, so that dividing by it keeps the fraction.",
    write: (writer, value) => writer.toDouble(value.sql),
  },
  rounding: {
    takes: ["value"],
    help: "How far arithmetic on the value may be off: a few units of a float's last place, and 0 for an exact number.",
    write: rounding,
  },
  is_numeral: {
    takes: ["value"],
    help: "Whether the value, as text, is a decimal number.",
    write: (writer, value) => matches(writer, value, NUMERAL),
  },
  is_multiple: {
    takes: ["value", "step"],
    help: "Whether the value is a whole multiple of a number. Never NULL.",
    write(writer, value, step) {
      const size = new Big(numberArgument(step));
      if (size.lte(0)) throw new UserError(`The step must be more than 0, but is ${size.toFixed()}.`);
      return isMultiple(writer, value, size);
    },
  },
  is_product: {
    takes: ["product", "a", "b", "tolerance"],
    help: "Whether the first value is within the tolerance of the product of the next two. Never NULL.",
    write: isProduct,
  },
  has_places: {
    takes: ["value", "places"],
    help: "Whether the value needs at most that many decimal places. Never NULL.",
    write(writer, value, places) {
      const count = numberArgument(places);
      if (!/^1?\d$/.test(count) || count === "19") throw new UserError(`Expected 0 to 18 places, but got ${count}.`);
      return isMultiple(writer, value, new Big(`1e-${count}`));
    },
  },
  total: {
    takes: ["column"],
    help: "The sum of a column's amounts.",
    write: (writer, column) => tidy(writer, `sum(${amount(writer, column)})`),
  },
  mean: {
    takes: ["column"],
    help: "The average of a column's amounts, to at least 15 digits.",
    write(writer, column) {
      const value = amount(writer, column);
      return tidy(writer, column.kind === "float" ? `avg(${value})` : writer.averageExactly(value));
    },
  },
  tidy: {
    takes: ["number"],
    help: "On SQLite, which has no decimals, a float rounded to 15 digits. Elsewhere the number itself.",
    write: (writer, value) => tidy(writer, value.sql),
  },
  error_if: {
    takes: ["condition", "number"],
    help: "The number, unless the condition says that values are not numbers: then the metric is an error.",
    write: (writer, condition, value) => `CASE WHEN ${condition.sql} THEN ${writer.notANumber} ELSE ${value.sql} END`,
  },
  of_numbers: {
    takes: ["column", "aggregate"],
    help: "The aggregate, or an error when the column holds text, NaN or an infinity.",
    write(writer, column, aggregate) {
      const certain = !writer.storedAs && ["integer", "decimal"].includes(column.kind ?? "") && !writer.isNaN(column);
      if (certain) return aggregate.sql;
      const strays = `count(${column.sql}) > count(${amount(writer, column)})`;
      return `CASE WHEN ${strays} THEN ${writer.notANumber} ELSE ${aggregate.sql} END`;
    },
  },
};
