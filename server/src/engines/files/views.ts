import type { Table } from "../../sql/catalog";
import { columnOf } from "../duckdb/cells";
import { DuckDbError } from "../duckdb/errors";
import type { Session } from "../duckdb/session";
import type { Statement } from "../duckdb/statement";
import { quoteName } from "../duckdb/text";
import type { Reading } from "./reading";

/** Shows a reading to one session under its dataset's name. With no file, it has whatever columns the query names. */
export async function createView(session: Session, name: string, reading: Reading, query: Statement): Promise<void> {
  const anyColumns = [...query.columns.named].filter(
    (column) => !query.tables.has(column) && column !== name.toLowerCase(),
  );
  const nothing = `SELECT ${(anyColumns.length > 0 ? anyColumns : ["column0"]).map((column) => `NULL AS ${quoteName(column)}`).join(", ")} WHERE false`;
  await session.run(`CREATE OR REPLACE TEMP VIEW ${quoteName(name)} AS ${reading.sql ?? nothing}`);
}

export async function describeTable(session: Session, name: string, reading: Reading): Promise<Table> {
  const { sql, doubts, typeless, fileColumn } = reading;
  const columns = (sql === undefined ? [] : await session.describe(sql)).map((column) => {
    const type = doubts?.get(column.name.toLowerCase())?.likelyType ?? column.type.replace(/^"NULL"$/, "NULL");
    return columnOf(column.name, type);
  });
  const table = { name, isView: false, columns, primaryKey: [], foreignKeys: [] };
  return { ...table, ...(typeless && { typeless }), ...(fileColumn !== undefined && { fileColumn }) };
}

/** Refuses a query whose answer would rest on a guess at what a column's text means. */
export function checkDoubts(readings: readonly Reading[], query: Statement): void {
  for (const { doubts } of readings) {
    for (const column of query.columns.interpreted) {
      const { ifNamed, ifOrdered } = doubts?.get(column) ?? {};
      if (ifNamed) throw ifNamed;
      if (ifOrdered && query.columns.ordered.has(column)) throw ifOrdered;
    }
  }
}

/** DuckDB says only that a column is text. The survey knows which line made it so. */
export function explain(error: unknown, readings: readonly Reading[], query: Statement): unknown {
  const isAboutText = error instanceof DuckDbError && /VARCHAR|convert string/.test(error.message);
  const doubts = readings.flatMap(({ doubts }) =>
    [...query.columns.named].map((column) => doubts?.get(column)?.ifMistyped),
  );
  return (isAboutText && doubts.find((doubt) => doubt)) || error;
}
