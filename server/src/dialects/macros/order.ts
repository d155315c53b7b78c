import type { Operand } from "../spelling";
import { isUntyped, type Macros, type Writer } from "./definition";
import { domainOf, hasNoOrder, TIME_OF_DAY } from "./domains";
import { itself, uuidText } from "./keys";
import { number, numberInText, NUMERAL, roughNumber } from "./numbers";
import { exactText, matches } from "./text";
import { read, timeKey } from "./time-values";

/** Words, codes such as INV-0042, times of day and months. `$1,200`, `20 kg` and `27/11/2026` are not among them. */
const IN_ORDER_AS_TEXT = String.raw`^(?:\D*|\S*[A-Za-z]\S*|${TIME_OF_DAY}|\d{4}-\d\d)$`;
const UNIT = "[km]?g|[kcm]?m|ml|ms|[kKMGT]B|k|lbs?|oz";
const MONTH = "Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec";
/** `$20K`, `20kg` and `Jan-26` have the form of a code, but not its order. */
const LOOKS_LIKE_A_CODE = String.raw`^(?:[^\w\s#]\d[\d.,]*[A-Za-z]{1,2}|\d[\d.,]*(?:${UNIT})|(?:\d\d?-)?(?:${MONTH})-\d{2,4})$`;

function isWordOrCode(writer: Writer, operand: Operand): string {
  return `${matches(writer, operand, IN_ORDER_AS_TEXT)} AND NOT ${matches(writer, operand, LOOKS_LIKE_A_CODE)}`;
}

/** Whether each of a column's values may be a number, a time or other text. */
export function holdsAnyText(writer: Writer, operand: Operand): boolean {
  return operand.kind === "text" || isUntyped(writer, operand);
}

/** For such a column, the value if it is a number or a numeral. */
export function numberOrNumeral(writer: Writer, operand: Operand): string {
  const parsed = numberInText(writer, operand, NUMERAL);
  return writer.storedAs && operand.kind !== "text" ? `coalesce(${number(writer, operand)}, ${parsed})` : parsed;
}

/** Whether the value is neither a number nor a time, nor looks like one that code points would put out of order. */
export function isOrderedAsText(writer: Writer, operand: Operand): string {
  const isTime = `${read(writer, operand).seconds} IS NOT NULL`;
  return `${isWordOrCode(writer, operand)} AND NOT ${matches(writer, operand, NUMERAL)} AND NOT (${isTime})`;
}

function sortable(writer: Writer, column: Operand): string {
  const domain = domainOf(writer, column);
  if (domain === "json" || domain === "nested" || domain === "other") throw hasNoOrder(column);
  if (domain === "time" && (writer.storedAs || writer.isZeroDate)) return timeKey(writer, column);
  if (domain === "timeOfDay" && writer.storedAs) return writer.toTimeOfDay(column.sql);
  if (domain === "uuid") return uuidText(writer, column);
  return domain === "number" ? number(writer, column) : itself(writer, column);
}

/** Numbers and text share no type, so a rank stands for either. Other text among numbers or times has none. */
function rankOfText(writer: Writer, column: Operand): string {
  const [exact, time] = [numberOrNumeral(writer, column), timeKey(writer, column)];
  const rough = roughNumber(writer, column);
  const value = `coalesce(${rough ?? exact}, ${time})`;
  const text = `CASE WHEN ${value} IS NULL THEN ${exactText(writer, column)} END`;
  const rank = `dense_rank() OVER (ORDER BY ${[value, ...(rough ? [exact] : []), text].join(", ")})`;
  // MariaDB misreads a window function inside AND or OR.
  const isStray = `CASE WHEN ${value} IS NOT NULL THEN 0 WHEN ${isWordOrCode(writer, column)} THEN count(${value}) OVER () ELSE 1 END`;
  return `CASE WHEN ${isStray} = 0 THEN ${rank} END`;
}

export const ORDER_MACROS: Macros = {
  sortable: {
    takes: ["column"],
    help: "What to sort a column by; text goes by code point. NULL for a value that its type should not hold.",
    write: sortable,
  },
  ordinal: {
    takes: ["column"],
    help: "As `sortable`, but numerals and times in text go by their value. It is a window function, so select it in a subquery.",
    write: (writer, column) => (holdsAnyText(writer, column) ? rankOfText(writer, column) : sortable(writer, column)),
  },
};
