import type { Dialect } from "./dialect";
import { literalWriter, quoteWith, singleQuoted } from "./literals";
import { quotingTest } from "./reserved";
import { typedTimes } from "./times";

/** The E form reads the same whatever `standard_conforming_strings` is. */
function textLiteral(value: string): string {
  return value.includes("\\") ? `E${singleQuoted(value.replaceAll("\\", "\\\\"))}` : singleQuoted(value);
}

export const postgres: Dialect = {
  name: "postgres",
  maxColumns: 1_664,
  hasAggregateFilter: true,
  needsDistinctColumnNames: false,
  quoteName: quoteWith('"'),
  needsQuotes: quotingTest("postgres"),
  literal: literalWriter(textLiteral),
  ...typedTimes({
    instant: (utc) => `TIMESTAMPTZ '${utc}+00'`,
    seconds: (sql) => `extract(epoch FROM ${sql})`,
    toTimestamp: (text) => `CAST(${text} AS timestamp)`,
    toInteger: (text) => `CAST(${text} AS integer)`,
    toText: (sql) => `CAST(${sql} AS text)`,
    matchesWhole: (text, pattern) => `CAST(${text} AS text) COLLATE "C" ~ '^${pattern}$'`,
    firstMatch: (text, pattern) => `substring(${text} COLLATE "C" FROM '${pattern}')`,
  }),
  macros: {},
};
