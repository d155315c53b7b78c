import type { Dialect } from "./dialect";
import { literalWriter, quoteWith, singleQuoted } from "./literals";
import { quotingTest } from "./reserved";
import { typedTimes } from "./times";

function textLiteral(value: string): string {
  return singleQuoted(value.replaceAll("\\", "\\\\").replaceAll("\0", "\\0"));
}

function toText(sql: string): string {
  return `CONVERT(${sql} USING utf8mb4)`;
}

/** Everything here works on both MySQL 8 and MariaDB 10.11. */
export const mysql: Dialect = {
  name: "mysql",
  maxColumns: 1_000,
  hasAggregateFilter: false,
  needsDistinctColumnNames: true,
  quoteName: quoteWith("`"),
  needsQuotes: quotingTest("mysql"),
  literal: literalWriter(textLiteral),
  ...typedTimes({
    instant: (utc) => `TIMESTAMP '${utc}'`,
    seconds: (sql) => `(timestampdiff(MICROSECOND, '1970-01-01', ${sql}) * 0.000001)`,
    toTimestamp: (text) => `CAST(${text} AS DATETIME(6))`,
    toInteger: (text) => `CAST(${text} AS DECIMAL(20))`,
    toText,
    matchesWhole: (text, pattern) => `${toText(text)} COLLATE utf8mb4_bin REGEXP '^${pattern}\\\\z'`,
    firstMatch: (text, pattern) => `regexp_substr(${text}, '${pattern}')`,
  }),
  macros: {},
};
