import type { Dialect } from "./dialect";
import { literalWriter, quoteWith, singleQuoted } from "./literals";
import { macrosFor } from "./macros";
import { PERL } from "./regex/translate";
import { quotingTest } from "./reserved";
import { type Spelling, STANDARD } from "./spelling";
import { typedTimes } from "./times";

/** The E form reads the same whatever `standard_conforming_strings` is. */
function textLiteral(value: string): string {
  return value.includes("\\") ? `E${singleQuoted(value.replaceAll("\\", "\\\\"))}` : singleQuoted(value);
}

/**
 * Before version 16, PostgreSQL can test JSON only by failing on it. So each string becomes `s` and each other scalar
 * `v`, and then the innermost arrays and objects become `v` until nothing changes.
 */
function nestsAsJson(text: string): string {
  const replace = (sql: string, pattern: string, by: string): string =>
    `regexp_replace(${sql}, ${textLiteral(pattern)}, '${by}', 'g')`;
  const scalars = replace(replace(text, String.raw`"(?:[^"\\]|\\.)*"`, "s"), "true|false|null|-?[0-9][0-9.eE+-]*", "v");
  const innermost = String.raw`\[(?:[sv](?:,[sv])*)?\]|\{(?:s:[sv](?:,s:[sv])*)?\}`;
  return (
    `EXISTS (WITH RECURSIVE dq_json(shape) AS (SELECT ${replace(scalars, String.raw`\s+`, "")} ` +
    `UNION SELECT ${replace("shape", innermost, "v")} FROM dq_json) SELECT 1 FROM dq_json WHERE shape IN ('s', 'v'))`
  );
}

const { times, ...timeReading } = typedTimes({
  instant: (utc) => `TIMESTAMPTZ '${utc}+00'`,
  seconds: (sql) => `extract(epoch FROM ${sql})`,
  toTimestamp: (text) => `CAST(${text} AS timestamp)`,
  toInteger: (text) => `CAST(${text} AS integer)`,
  toText: (sql) => `CAST(${sql} AS text)`,
  matchesWhole: (text, pattern) => `CAST(${text} AS text) COLLATE "C" ~ '^${pattern}$'`,
  firstMatch: (text, pattern) => `substring(${text} COLLATE "C" FROM '${pattern}')`,
});

const spelling: Spelling = {
  ...STANDARD,
  ...timeReading,
  literal: literalWriter(textLiteral),
  // The collation also keeps regular expressions working on a column whose own is not deterministic.
  toText: ({ sql }) => `(CAST(${sql} AS text) COLLATE "C")`,
  // The database's own locale may know only ASCII.
  lower: (text) => `(lower(${text} COLLATE "und-x-icu") COLLATE "C")`,
  regex: { ...PERL, start: "^", end: "$", byte: (hex) => `\\u00${hex}`, hasCategories: false },
  matches: (text, pattern) => `(${text} ~ ${pattern})`,
  nestsAsJson,
  collatesOtherTypes: true,
  isNaN: ({ sql, kind }) => (kind === "float" || kind === "decimal" ? `${sql} = 'NaN'` : undefined),
  toInteger: (sql) => `CAST(${sql} AS bigint)`,
  toDecimal: (text) => `CAST(${text} AS numeric)`,
  toDouble: (sql) => `CAST(${sql} AS double precision)`,
  toSingle: (sql) => `CAST(${sql} AS real)`,
  widen: (integer) => `CAST(${integer} AS numeric)`,
  widensSums: true,
  notANumber: "CAST('NaN' AS numeric)",
  toWallClock: (seconds, zone) => `extract(epoch FROM to_timestamp(${seconds}) AT TIME ZONE ${singleQuoted(zone)})`,
};

export const postgres: Dialect = {
  name: "postgres",
  maxColumns: 1_664,
  hasAggregateFilter: true,
  needsDistinctColumnNames: false,
  lossyDivision: { one: "1.0", alsoCuts: [], fractionKind: "decimal", sumsToDecimal: true },
  strayNumber: spelling.isNaN,
  quoteName: quoteWith('"'),
  needsQuotes: quotingTest("postgres"),
  literal: spelling.literal,
  ...times,
  macros: macrosFor(spelling),
};
