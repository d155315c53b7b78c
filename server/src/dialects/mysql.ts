import type { Dialect, Operand } from "./dialect";
import { literalWriter, quoteWith, singleQuoted } from "./literals";
import { macrosFor } from "./macros";
import { isSingle } from "./macros/numbers";
import { PERL } from "./regex/translate";
import { quotingTest } from "./reserved";
import { NOT_A_NUMBER_MESSAGE, type Spelling, STANDARD } from "./spelling";
import { typedTimes } from "./times";

function textLiteral(value: string): string {
  return singleQuoted(value.replaceAll("\\", "\\\\").replaceAll("\0", "\\0"));
}

function toText(sql: string): string {
  return `CONVERT(${sql} USING utf8mb4)`;
}

/** BIT is bytes as text, and beside YEAR the number 50 stands for 2050. */
function toOrdinaryNumber({ sql, type = "" }: Operand): string | undefined {
  return /^(bit|year)\b/.test(type) ? `(${sql} + 0)` : undefined;
}

/** The server writes a FLOAT to 6 digits, and it can take 9 to tell one from the next. */
function singleAsWritten(sql: string): string {
  const toDigits = (digits: number): string => {
    const exponent = `(floor(log10(abs(${sql}))) - ${digits - 1})`;
    return `CAST(concat(round(${sql} / pow(10, ${exponent})), 'e', ${exponent}) AS DOUBLE)`;
  };
  const tries = [`CAST(CAST(${sql} AS CHAR) AS DOUBLE)`, toDigits(7), toDigits(8)];
  const branches = tries.map((short) => `WHEN CAST(${short} AS FLOAT) = ${sql} THEN ${short}`);
  return `CASE ${branches.join(" ")} ELSE ${toDigits(9)} END`;
}

const BEYOND_DOUBLES = "^[+-]?0*[1-9][0-9.]*[eE][+]?0*(309|3[1-9][0-9]|[4-9][0-9]{2}|[1-9][0-9]{3,})$";

/** A cast that overflows raises a warning, which fails the query. */
function parseDouble(text: string): string {
  const largest = `if(${text} LIKE '-%', -1, 1) * ${Number.MAX_VALUE}`;
  return `CASE WHEN ${text} REGEXP '${BEYOND_DOUBLES}' THEN ${largest} ELSE ${STANDARD.toDouble(text)} END`;
}

function isZeroDate(sql: string): string {
  return `(year(${sql}) = 0 OR month(${sql}) = 0 OR dayofmonth(${sql}) = 0)`;
}

const { times, ...timeReading } = typedTimes({
  instant: (utc) => `TIMESTAMP '${utc}'`,
  seconds: (sql) => `(timestampdiff(MICROSECOND, '1970-01-01', ${sql}) * 0.000001)`,
  toTimestamp: (text) => `CAST(${text} AS DATETIME(6))`,
  toInteger: (text) => `CAST(${text} AS DECIMAL(20))`,
  toText,
  matchesWhole: (text, pattern) => `${toText(text)} COLLATE utf8mb4_bin REGEXP '^${pattern}\\\\z'`,
  firstMatch: (text, pattern) => `regexp_substr(${text}, '${pattern}')`,
  isZeroDate,
});

const spelling: Spelling = {
  ...STANDARD,
  ...timeReading,
  isZeroDate,
  literal: literalWriter(textLiteral),
  toText: (operand) => `(${toText(toOrdinaryNumber(operand) ?? operand.sql)} COLLATE utf8mb4_bin)`,
  // Even utf8mb4_bin ignores trailing spaces.
  byCodePoint: (text) => `CAST(${text} AS BINARY)`,
  digest: (text) => `CAST(sha2(${text}, 256) AS BINARY(64))`,
  collatesOtherTypes: true,
  length: (text) => `char_length(${text})`,
  lower: (text) => `(lower(${text} COLLATE utf8mb4_unicode_520_ci) COLLATE utf8mb4_bin)`,
  regex: PERL,
  matches: (text, pattern) => `(${text} REGEXP ${pattern})`,
  nestsAsJson: (text) => `json_valid(${text})`,
  toOrdinaryNumber,
  toInteger: (sql) => `CAST(${sql} AS DECIMAL(20))`,
  toDecimal: (text) => `CAST(${text} AS DECIMAL(65, 25))`,
  parseDouble,
  toSingle: (sql) => `CAST(${sql} AS FLOAT)`,
  singleAsWritten,
  widen: (integer) => `CAST(${integer} AS DECIMAL(20))`,
  // An average has only four more decimal places than its argument.
  averageExactly: (exact) => `avg(${exact} + 0.000000000000)`,
  // There is neither a NaN nor a function that fails, but an overflow fails with the text of its expression.
  notANumber: `(~0 + length(${NOT_A_NUMBER_MESSAGE}))`,
  // CONVERT_TZ gives NULL on a server whose zone tables were never loaded, so this serves for every zone.
  shifted: (seconds, { changes, shifts }) =>
    `(${seconds} + CAST(elt(1 + INTERVAL(floor(${seconds}), ${changes.join(", ")}), ${shifts.join(", ")}) AS SIGNED))`,
  toTimeOfDay: (text) => `CAST(${text} AS TIME(6))`,
};

/** Everything here works on both MySQL 8 and MariaDB 10.11. */
export const mysql: Dialect = {
  name: "mysql",
  maxColumns: 1_000,
  hasAggregateFilter: false,
  needsDistinctColumnNames: true,
  divisionByZero: "null",
  dateArithmeticAdvice:
    "Write day - INTERVAL 30 DAY to move a date, or timestampdiff(DAY, a, b) for the days between two.",
  bindsLike: { "||": "or", "&&": "and", "->": "^", "->>": "^" },
  strayNumber: spelling.isNaN,
  quoteName: quoteWith("`"),
  needsQuotes: quotingTest("mysql"),
  literal: spelling.literal,
  ...times,
  exactCell: (column) => (isSingle(spelling, column) ? singleAsWritten(column.sql) : column.sql),
  macros: macrosFor(spelling),
};
