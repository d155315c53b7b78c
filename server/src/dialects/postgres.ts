import { UserError } from "../base/errors";
import type { Dialect, Operand } from "./dialect";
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

function toOrdinaryNumber({ sql, kind }: Operand): string | undefined {
  return kind === "money" ? `CAST(${sql} AS numeric)` : undefined;
}

function toText(operand: Operand): string {
  const { sql, kind } = operand;
  // A cast would add /32 to an inet that has no mask.
  if (kind === "address") return `nullif(concat(${sql}), '')`;
  return `CAST(${toOrdinaryNumber(operand) ?? sql} AS text)`;
}

/** A query cannot hold a character that the database's encoding lacks, but a pattern can name one. */
function escapedPoint(hex: string): string {
  return hex.length > 4 ? `\\U${hex.padStart(8, "0")}` : `\\u${hex.padStart(4, "0")}`;
}

/** The database's own locale may know only ASCII, and SQL_ASCII has no other. */
function lower(text: string, encoding?: string): string {
  if (encoding === "SQL_ASCII") throw new UserError("A database in SQL_ASCII cannot tell the letter case of text.");
  return `(lower(${text} COLLATE "und-x-icu") COLLATE "C")`;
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
  toText: (operand) => `(${toText(operand)} COLLATE "C")`,
  length: (text, encoding) => (encoding ? `length(convert_to(${text}, 'UTF8'), 'UTF8')` : `length(${text})`),
  lower,
  regex: { ...PERL, start: "^", end: "$", byte: escapedPoint, beyondAscii: escapedPoint, hasCategories: false },
  matches: (text, pattern) => `(${text} ~ ${pattern})`,
  toUtf8Hex: (text) => `(encode(convert_to(${text}, 'UTF8'), 'hex') COLLATE "C")`,
  nestsAsJson,
  collatesOtherTypes: true,
  isNaN: ({ sql, kind }) => (kind === "float" || kind === "decimal" ? `${sql} = 'NaN'` : undefined),
  toOrdinaryNumber,
  toInteger: (sql) => `CAST(${sql} AS bigint)`,
  toDecimal: (text) => `CAST(${text} AS numeric)`,
  toDouble: (sql) => `CAST(${sql} AS double precision)`,
  toSingle: (sql) => `CAST(${sql} AS real)`,
  widen: (integer) => `CAST(${integer} AS numeric)`,
  widensSums: true,
  notANumber: "CAST('NaN' AS numeric)",
  isFiniteTime: (sql) => `isfinite(${sql})`,
  // PostgreSQL takes a name such as CET for the abbreviation, which has no summer time.
  toWallClock: (seconds, zone) =>
    zone.includes("/") ? `extract(epoch FROM to_timestamp(${seconds}) AT TIME ZONE ${singleQuoted(zone)})` : undefined,
  shifted(seconds, { changes, shifts }) {
    const step = `width_bucket(CAST(${seconds} AS float8), CAST('{${changes.join(",")}}' AS float8[]))`;
    return `(${seconds} + (CAST('{${shifts.join(",")}}' AS integer[]))[1 + ${step}])`;
  },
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
