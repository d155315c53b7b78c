import type { Dialect } from "./dialect";
import { literalWriter, quoteWith, singleQuoted } from "./literals";
import { quotingTest } from "./reserved";
import { typedTimes } from "./times";

export const duckdb: Dialect = {
  name: "duckdb",
  // DuckDB states no limit; planning slows past a few thousand.
  maxColumns: 2_000,
  hasAggregateFilter: true,
  needsDistinctColumnNames: false,
  quoteName: quoteWith('"'),
  needsQuotes: quotingTest("duckdb"),
  literal: literalWriter(singleQuoted),
  ...typedTimes({
    instant: (utc) => `TIMESTAMPTZ '${utc}+00'`,
    seconds: (sql) => `epoch(${sql})`,
    toTimestamp: (text) => `TRY_CAST(${text} AS TIMESTAMP)`,
    toInteger: (text) => `TRY_CAST(${text} AS INTEGER)`,
    toText: (sql) => `CAST(${sql} AS VARCHAR)`,
    matchesWhole: (text, pattern) => `regexp_full_match(${text}, '${pattern}')`,
    firstMatch: (text, pattern) => `regexp_extract(${text}, '${pattern}')`,
  }),
  macros: {},
};
