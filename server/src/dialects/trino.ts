import type { Dialect } from "./dialect";
import { literalWriter, quoteWith, singleQuoted } from "./literals";
import { macrosFor } from "./macros";
import { PERL } from "./regex/translate";
import { quotingTest } from "./reserved";
import { NOT_A_NUMBER_MESSAGE, type Spelling, STANDARD } from "./spelling";
import { typedTimes } from "./times";

/** A bare integer must fit a bigint. */
function numberLiteral(plain: string): string {
  return /^-?\d{19,}$/.test(plain) ? `DECIMAL '${plain}'` : plain;
}

/** Parts of a nested type that Trino cannot write as JSON. */
const NOT_IN_JSON =
  /\b(varbinary|uuid|ipaddress|interval|with time zone|(time|char)\(|map\((date|timestamp|array|row|map))/i;

const { times, ...timeReading } = typedTimes({
  instant: (utc) => `TIMESTAMP '${utc} UTC'`,
  seconds: (sql, kind) =>
    `to_unixtime(${kind === "timestamptz" ? sql : `with_timezone(CAST(${sql} AS timestamp(6)), 'UTC')`})`,
  toTimestamp: (text) => `TRY_CAST(${text} AS timestamp(6))`,
  toInteger: (text) => `TRY_CAST(${text} AS integer)`,
  toText: (sql) => `CAST(${sql} AS varchar)`,
  matchesWhole: (text, pattern) => `regexp_like(${text}, '^${pattern}\\z')`,
  firstMatch: (text, pattern) => `regexp_extract(${text}, '${pattern}')`,
});

const spelling: Spelling = {
  ...STANDARD,
  ...timeReading,
  literal: literalWriter(singleQuoted, numberLiteral),
  toText({ sql, kind, type }) {
    if (kind === "json") return `json_format(${sql})`;
    // The other engines drop the padding of char(n).
    return type?.startsWith("char") ? `rtrim(CAST(${sql} AS varchar), ' ')` : `CAST(${sql} AS varchar)`;
  },
  nestedKey: ({ sql, type = "" }) => (NOT_IN_JSON.test(type) ? undefined : `json_format(CAST(${sql} AS json))`),
  regex: PERL,
  matches: (text, pattern) => `regexp_like(${text}, ${pattern})`,
  nestsAsJson: (text) => `(try(json_parse(${text})) IS NOT NULL)`,
  isNaN: ({ sql, kind }) => (kind === "float" ? `is_nan(${sql})` : undefined),
  toInteger: (sql) => `TRY_CAST(${sql} AS bigint)`,
  toDecimal: (text) => `TRY_CAST(${text} AS decimal(38, 18))`,
  parseDouble: (text) => `TRY_CAST(${text} AS DOUBLE)`,
  hasShortDecimals: true,
  toSingle: (sql) => `CAST(${sql} AS real)`,
  widen: (integer) => `CAST(${integer} AS decimal(19, 0))`,
  // An average is rounded to the scale of its argument.
  averageExactly: (exact) => `avg(CAST(${exact} AS decimal(38, 16)))`,
  notANumber: `fail(${NOT_A_NUMBER_MESSAGE})`,
  toWallClock(seconds, zone) {
    const local = `from_unixtime(floor(${seconds}), ${singleQuoted(zone)})`;
    return `(${seconds} + timezone_hour(${local}) * 3600 + timezone_minute(${local}) * 60)`;
  },
  shifted(seconds, { changes, shifts }) {
    const step = `width_bucket(${seconds}, CAST(ARRAY[${changes.join(", ")}] AS array(double)))`;
    return `(${seconds} + ARRAY[${shifts.join(", ")}][1 + ${step}])`;
  },
  toTimeOfDay: (text) => `CAST(${text} AS time(6))`,
};

export const trino: Dialect = {
  name: "trino",
  // Trino compiles a projection to one Java method, whose size is limited.
  maxColumns: 500,
  hasAggregateFilter: true,
  hasCountIf: true,
  needsDistinctColumnNames: false,
  divisionByZero: "infinity",
  bindsLike: { "->": "or" },
  // A quotient of decimals is rounded to few places.
  lossyDivision: { one: "1e0", alsoCuts: ["decimal"], fractionKind: "decimal" },
  strayNumber: spelling.isNaN,
  quoteName: quoteWith('"'),
  needsQuotes: quotingTest("trino"),
  literal: spelling.literal,
  ...times,
  // A zoned time is sent as local time and zone name, which stand for two instants in an hour that the clocks repeat.
  exactCell: ({ sql, kind }) => (kind === "timestamptz" ? `${sql} AT TIME ZONE 'UTC'` : sql),
  macros: macrosFor(spelling),
};
