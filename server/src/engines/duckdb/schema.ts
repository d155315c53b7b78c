import { unquote } from "../../language/sql/tokens";
import { EngineError } from "../engine";
import { unqualifiedTables } from "../table-names";
import type { DuckDbSession } from "./session";
import { quoteName, quoteText } from "./text";

export async function useSchema(session: DuckDbSession, schema: string): Promise<void> {
  await session.run(`SET search_path = ${quoteText(quoteName(schema))}`).catch((error: unknown) => {
    throw error instanceof EngineError ? error : new EngineError("source", `The database has no schema ${schema}.`);
  });
}

/** DuckDB looks in `main` after any search path, and a table there must not stand in for the schema's. */
export async function checkTablesAreIn(session: DuckDbSession, schema: string, sql: string): Promise<void> {
  const rows = await session.rows(`
    SELECT lower(name) FROM (
      SELECT database_name, schema_name, table_name AS name FROM duckdb_tables()
      UNION ALL SELECT database_name, schema_name, view_name FROM duckdb_views() WHERE NOT internal)
    WHERE database_name = current_database() AND schema_name IN ('main', current_schema())
    GROUP BY 1 HAVING NOT bool_or(schema_name = current_schema())`);
  const onlyInMain = new Set(rows.flat());
  const stray = unqualifiedTables(sql, "duckdb").find((token) => onlyInMain.has(unquote(token).toLowerCase()));
  if (!stray) return;
  const message = `The schema ${schema} has no table ${stray.text}. Did you mean main.${stray.text}?`;
  throw new EngineError("sql", message, { position: stray.start });
}
