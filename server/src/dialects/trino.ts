import type { Dialect } from "./dialect";
import { literalWriter, quoteWith, singleQuoted } from "./literals";
import { quotingTest } from "./reserved";
import { typedTimes } from "./times";

/** A bare integer must fit a bigint. */
function numberLiteral(plain: string): string {
  return /^-?\d{19,}$/.test(plain) ? `DECIMAL '${plain}'` : plain;
}

export const trino: Dialect = {
  name: "trino",
  // Trino compiles a projection to one Java method, whose size is limited.
  maxColumns: 500,
  hasAggregateFilter: true,
  needsDistinctColumnNames: false,
  quoteName: quoteWith('"'),
  needsQuotes: quotingTest("trino"),
  literal: literalWriter(singleQuoted, numberLiteral),
  ...typedTimes({
    instant: (utc) => `TIMESTAMP '${utc} UTC'`,
    seconds: (sql, kind) =>
      `to_unixtime(${kind === "timestamptz" ? sql : `with_timezone(CAST(${sql} AS timestamp(6)), 'UTC')`})`,
    toTimestamp: (text) => `TRY_CAST(${text} AS timestamp(6))`,
    toInteger: (text) => `TRY_CAST(${text} AS integer)`,
    toText: (sql) => `CAST(${sql} AS varchar)`,
    matchesWhole: (text, pattern) => `regexp_like(${text}, '^${pattern}\\z')`,
    firstMatch: (text, pattern) => `regexp_extract(${text}, '${pattern}')`,
  }),
  macros: {},
};
