import { escapeIdentifier, escapeLiteral } from "pg";
import { unquote } from "../../language/sql/tokens";
import { unqualifiedTables } from "../table-names";

/** A statement that fails when a table's name would lead out of the connection's schema. */
export interface TableCheck {
  readonly sql: string;
  /** Of the name, in the query. */
  readonly position: number;
}

/** SQL for the schema's quoted name: the exact one, else the one that differs only in case. */
function quotedSchema(schema: string): string {
  const name = escapeLiteral(schema);
  const found = `(SELECT quote_ident(nspname) FROM pg_catalog.pg_namespace WHERE lower(nspname) = lower(${name})
    ORDER BY nspname = ${name} DESC LIMIT 1)`;
  return `coalesce(${found}, ${escapeLiteral(escapeIdentifier(schema))})`;
}

/** The account's own path stays behind the schema. Without it, `citext` and the like would be compared as plain text. */
export function searchPath(schema: string): string {
  return `concat_ws(', ', ${quotedSchema(schema)}, nullif(pg_catalog.current_setting('search_path'), ''))`;
}

/** The rest of the path is for types, operators and functions: its tables must not stand in for the schema's. */
export function tableChecks(schema: string, sql: string): TableCheck[] {
  const positions = new Map<string, number>();
  for (const token of unqualifiedTables(sql, "postgres")) {
    const name = token.kind === "quoted" ? escapeIdentifier(unquote(token)) : token.text;
    if (!positions.has(name)) positions.set(name, token.start);
  }
  return [...positions].map(([name, position]) => {
    const written = escapeLiteral(name);
    const sql = `SELECT (${quotedSchema(schema)} || '.' || quote_ident(relname))::regclass FROM pg_catalog.pg_class
      WHERE oid = pg_catalog.to_regclass(${written}) AND relnamespace <> 'pg_catalog'::regnamespace`;
    return { sql, position };
  });
}
