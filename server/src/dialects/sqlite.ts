import type { Dialect } from "./dialect";
import { literalWriter, quoteWith, singleQuoted } from "./literals";
import { quotingTest } from "./reserved";
import { type IsoText, isoTextDuring, isoTextSeconds } from "./times";

/** A column of any declared type may hold anything, so every one is read as text. */
function isoText(text: string): IsoText {
  // SQLite reads an offset only as +hh:mm.
  const withFullOffset =
    `CASE WHEN ${text} GLOB '*:*[+-]??' THEN ${text} || ':00' ` +
    `WHEN ${text} GLOB '*:*[+-]????' THEN substr(${text}, 1, length(${text}) - 2) || ':' || substr(${text}, -2) ` +
    `ELSE ${text} END`;
  const seconds = `unixepoch(${withFullOffset}, 'subsec')`;
  const day = `substr(${text}, 1, 10)`;
  // date() moves 30 February into March, and unixepoch() takes hour 24 and stray spaces.
  const readable =
    `(date(${day}) IS ${day} AND ${day} >= '0001' AND (length(${text}) = 10 OR ` +
    `substr(${text}, 11) GLOB '[T ][0-2]*[0-9Z]' AND substr(${text}, 12, 2) < '24' AND ${seconds} IS NOT NULL))`;
  return { text, readable, hasZone: `substr(${text}, 17) GLOB '*[Z+-]*'`, seconds };
}

export const sqlite: Dialect = {
  name: "sqlite",
  maxColumns: 2_000,
  hasAggregateFilter: true,
  needsDistinctColumnNames: false,
  // In double quotes, a name that SQLite does not know silently becomes a string.
  quoteName: quoteWith("`"),
  needsQuotes: quotingTest("sqlite"),
  literal: literalWriter(singleQuoted),
  dateLiteral: (date) => `'${date}'`,
  during: (column, from, to) => isoTextDuring(isoText(column.sql), from, to),
  epochSeconds: (column) => isoTextSeconds(isoText(column.sql)),
  unreadableTime: ({ sql }) => `(${sql} IS NOT NULL AND NOT ${isoText(sql).readable})`,
  macros: {},
};
