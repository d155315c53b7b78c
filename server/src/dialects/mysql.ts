import type { Dialect } from "./dialect";
import { literalWriter, quoteWith, singleQuoted } from "./literals";
import { macrosFor } from "./macros";
import { zoneOffsets } from "./offsets";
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

const { times, ...timeReading } = typedTimes({
  instant: (utc) => `TIMESTAMP '${utc}'`,
  seconds: (sql) => `(timestampdiff(MICROSECOND, '1970-01-01', ${sql}) * 0.000001)`,
  toTimestamp: (text) => `CAST(${text} AS DATETIME(6))`,
  toInteger: (text) => `CAST(${text} AS DECIMAL(20))`,
  toText,
  matchesWhole: (text, pattern) => `${toText(text)} COLLATE utf8mb4_bin REGEXP '^${pattern}\\\\z'`,
  firstMatch: (text, pattern) => `regexp_substr(${text}, '${pattern}')`,
});

const spelling: Spelling = {
  ...STANDARD,
  ...timeReading,
  hasZeroDates: true,
  literal: literalWriter(textLiteral),
  toText: ({ sql }) => `(${toText(sql)} COLLATE utf8mb4_bin)`,
  // Even utf8mb4_bin ignores trailing spaces.
  byCodePoint: (text) => `CAST(${text} AS BINARY)`,
  digest: (text) => `CAST(sha2(${text}, 256) AS BINARY(64))`,
  length: (text) => `char_length(${text})`,
  lower: (text) => `(lower(${text} COLLATE utf8mb4_unicode_520_ci) COLLATE utf8mb4_bin)`,
  regex: PERL,
  matches: (text, pattern) => `(${text} REGEXP ${pattern})`,
  nestsAsJson: (text) => `json_valid(${text})`,
  toInteger: (sql) => `CAST(${sql} AS DECIMAL(20))`,
  toDecimal: (text) => `CAST(${text} AS DECIMAL(65, 25))`,
  parseDouble: STANDARD.toDouble,
  toSingle: (sql) => `CAST(${sql} AS FLOAT)`,
  widen: (integer) => `CAST(${integer} AS DECIMAL(20))`,
  // An average has only four more decimal places than its argument.
  averageExactly: (exact) => `avg(${exact} + 0.000000000000)`,
  // There is neither a NaN nor a function that fails, but an overflow fails with the text of its expression.
  notANumber: `(~0 + length(${NOT_A_NUMBER_MESSAGE}))`,
  // CONVERT_TZ gives NULL on a server whose zone tables were never loaded.
  toWallClock(seconds, zone, nowMs) {
    const { changes, offsets } = zoneOffsets(zone, nowMs);
    return `(${seconds} + CAST(elt(1 + INTERVAL(floor(${seconds}), ${changes.join(", ")}), ${offsets.join(", ")}) AS SIGNED))`;
  },
  toTimeOfDay: (text) => `CAST(${text} AS TIME(6))`,
};

/** Everything here works on both MySQL 8 and MariaDB 10.11. */
export const mysql: Dialect = {
  name: "mysql",
  maxColumns: 1_000,
  hasAggregateFilter: false,
  needsDistinctColumnNames: true,
  strayNumber: spelling.isNaN,
  quoteName: quoteWith("`"),
  needsQuotes: quotingTest("mysql"),
  literal: spelling.literal,
  ...times,
  macros: macrosFor(spelling),
};
