import type { Dialect } from "./dialect";
import { literalWriter, quoteWith, singleQuoted } from "./literals";
import { macrosFor } from "./macros";
import { searchShifts } from "./offsets";
import { PERL } from "./regex/translate";
import { quotingTest } from "./reserved";
import { NOT_A_NUMBER_MESSAGE, type Spelling, STANDARD } from "./spelling";
import { typedTimes } from "./times";

const { times, ...timeReading } = typedTimes({
  instant: (utc) => `TIMESTAMPTZ '${utc}+00'`,
  seconds: (sql) => `epoch(${sql})`,
  toTimestamp: (text) => `TRY_CAST(${text} AS TIMESTAMP)`,
  toInteger: (text) => `TRY_CAST(${text} AS INTEGER)`,
  toText: (sql) => `CAST(${sql} AS VARCHAR)`,
  matchesWhole: (text, pattern) => `regexp_full_match(${text}, '${pattern}')`,
  firstMatch: (text, pattern) => `regexp_extract(${text}, '${pattern}')`,
});

const spelling: Spelling = {
  ...STANDARD,
  ...timeReading,
  literal: literalWriter(singleQuoted),
  toText: ({ sql }) => `CAST(${sql} AS VARCHAR)`,
  // The files engine answers a cast to this name of VARCHAR with the cell as written.
  toWrittenText: ({ sql }) => `CAST(${sql} AS STRING)`,
  byCodePoint: (text) => `(${text} COLLATE "binary")`,
  regex: { ...PERL, hasAsciiBoundary: true, cannotBacktrack: "DuckDB" },
  matches: (text, pattern) => `regexp_matches(${text}, ${pattern})`,
  // DuckDB takes a comma before a closing bracket.
  nestsAsJson: (text) =>
    `(json_valid(${text}) AND NOT regexp_matches(regexp_replace(${text}, '"(?:[^"\\\\]|\\\\.)*"', '0', 'g'), ',\\s*[\\]}]'))`,
  isNaN: ({ sql, kind }) => (kind === "float" ? `isnan(${sql})` : undefined),
  toInteger: (sql) => `TRY_CAST(${sql} AS BIGINT)`,
  toDecimal: (text) => `TRY_CAST(${text} AS DECIMAL(38, 18))`,
  parseDouble: (text) => `TRY_CAST(${text} AS DOUBLE)`,
  hasShortDecimals: true,
  toSingle: (sql) => `CAST(${sql} AS FLOAT)`,
  widen: (integer) => `CAST(${integer} AS DECIMAL(38, 0))`,
  widensSums: true,
  notANumber: `error(${NOT_A_NUMBER_MESSAGE})`,
  isFiniteTime: (sql) => `isfinite(${sql})`,
  shifted: (seconds, table) => `list_transform([${seconds}], lambda dq_s: dq_s + ${searchShifts("dq_s", table)})[1]`,
  toWallClock: (seconds, zone) => `epoch(timezone(${singleQuoted(zone)}, to_timestamp(${seconds})))`,
};

export const duckdb: Dialect = {
  name: "duckdb",
  // DuckDB states no limit; planning slows past a few thousand.
  maxColumns: 2_000,
  hasAggregateFilter: true,
  hasCountIf: true,
  needsDistinctColumnNames: false,
  divisionByZero: "infinity",
  strayNumber: spelling.isNaN,
  quoteName: quoteWith('"'),
  needsQuotes: quotingTest("duckdb"),
  literal: spelling.literal,
  ...times,
  macros: macrosFor(spelling),
};
