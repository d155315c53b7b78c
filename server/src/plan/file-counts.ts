// Every query on a file parses all of it, so one for each column would take time by the square of their number.
import { groupBy } from "../base/text/groups";
import { mapped, MappedText } from "../base/text/mapped";
import type { RowsSql } from "../compile/rows-sql";
import { codeTokens, unquote } from "../language/sql/tokens";
import type { FileCountRequest } from "./requests";

/** Each query is planned over all the columns of its batch. */
const MOST_SHARING = 25;
/** Bounds the cells that a batch holds at once, by its rows times its queries. */
const MOST_CELLS = 10_000_000;

/** One query that gives a count for each request, from one reading of the columns that they name. */
export interface FileBatch {
  readonly kind: "file counts";
  readonly sql: MappedText;
  readonly requests: readonly [FileCountRequest, ...FileCountRequest[]];
}

export function planFileCounts(requests: readonly FileCountRequest[]): FileBatch[] {
  const batches: FileBatch[] = [];
  for (const ofOneEngine of groupBy(requests, ({ queries }) => queries).values()) {
    for (const family of groupBy(ofOneEngine, ({ family }) => family).values()) {
      for (let first = family.shift(); first; first = family.shift()) {
        const size = Math.max(1, Math.min(MOST_SHARING, Math.floor(MOST_CELLS / first.fileRows)));
        const batch = [first, ...family.splice(0, size - 1)] as const;
        const sql = batch.length > 1 ? sharedSql(batch, first.rows) : first.sql;
        batches.push({ kind: "file counts", sql, requests: batch });
      }
    }
  }
  return batches;
}

/** The queries stay as they are, and the table's name stands for the rows that were read. */
function sharedSql(batch: readonly FileCountRequest[], { from, table, dialect }: RowsSql): MappedText {
  const words = batch.flatMap(({ sql }) => codeTokens(sql.text, dialect.name));
  const named = new Set(words.map((word) => unquote(word).toLowerCase()));
  // The first column stays, so that there is always one.
  const unused = (table?.columns.slice(1) ?? []).filter(({ name }) => !named.has(name.toLowerCase()));
  const exclusion =
    unused.length > 0 ? ` EXCLUDE (${unused.map(({ name }) => dialect.quoteName(name)).join(", ")})` : "";
  const counts = batch.map(({ sql }) => mapped`(${sql})`);
  return mapped`WITH dq_read AS MATERIALIZED (SELECT *${exclusion} FROM ${from}),
${from} AS NOT MATERIALIZED (SELECT * FROM dq_read)
SELECT ${MappedText.join(counts, ",\n")}`;
}
