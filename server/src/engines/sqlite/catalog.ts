import { groupBy } from "../../base/text/groups";
import { quoteWith } from "../../dialects/literals";
import type { Catalog, ForeignKey, Table, TableRef } from "../../language/sql/catalog";
import { type Cell, EngineError } from "../engine";
import { unreadableTable } from "../table-list";
import { type Connection, isSqlError, SqliteError } from "./connection";
import { declaredColumn } from "./kinds";

const HIDDEN_IN_VIRTUAL_TABLE = "1";

const quote = quoteWith('"');

type Listed = Pick<Table, "name" | "isView">;
type ColumnRow = [id: string, name: string, type: string, notNull: Cell, initial: Cell, inKey: string, hidden: string];
type KeyRow = [id: string, place: string, parent: string, from: string, to: Cell];

export function readCatalog(connection: Connection, only?: TableRef): Catalog {
  const isElsewhere = only?.schema !== undefined && only.schema.toLowerCase() !== "main";
  const wanted = only?.name.toLowerCase();
  const listed = isElsewhere ? [] : listTables(connection, wanted);
  const tables = listed.filter(({ name }) => wanted === undefined || name.toLowerCase() === wanted);
  const catalog = { defaultSchemas: [], tables: tables.map((table) => readTable(connection, table)) };
  const broken = unreadableTable(catalog, only && { name: only.name });
  if (broken) explainUnreadable(connection, broken.name);
  return catalog;
}

function explainUnreadable(connection: Connection, name: string): void {
  try {
    connection.prepare(`SELECT * FROM main.${quote(name)}`).finalize();
  } catch (error) {
    if (!isSqlError(error)) throw error;
    throw new EngineError("sql", `${name} cannot be read: ${missingModule(error) ?? `${error.message}.`}`);
  }
}

/** sql.js is built without FTS5, R-Tree and loadable extensions. */
export function missingModule({ message }: SqliteError): string | undefined {
  const [, module] = /^no such module: (.*)$/.exec(message) ?? [];
  const advice = "Check the ordinary table that it is made from, or a copy of its rows.";
  return module && `dqrule's SQLite has no ${module} module, which this virtual table needs. ${advice}`;
}

/** With `near`, leaves out most of the tables that do not have that name. */
export function listTables(connection: Connection, near?: string): Listed[] {
  // SQLite knows letter case only in ASCII.
  const filter = near !== undefined && /^\w+$/.test(near) ? ` AND name = '${near}' COLLATE NOCASE` : "";
  return connection
    .all<[string, string]>(`SELECT name, type FROM main.sqlite_schema WHERE type IN ('table', 'view')${filter}`)
    .map(([name, type]) => ({ name, isView: type === "view" }))
    .filter(({ name }) => !name.startsWith("sqlite_"))
    .sort((left, right) => (left.name < right.name ? -1 : 1));
}

/** A view that no longer compiles, or a virtual table whose module is missing, has none. A query on it says why. */
export function readColumns(
  connection: Connection,
  { name, isView }: Listed,
  schema = "main",
): Pick<Table, "columns" | "primaryKey"> {
  try {
    const rows = connection
      .all<ColumnRow>(`PRAGMA ${schema}.table_xinfo(${quote(name)})`)
      .filter((row) => row[6] !== HIDDEN_IN_VIRTUAL_TABLE);
    // A view says BLOB both for a column of bytes and for one with no type.
    const columns = rows.map(([, column, type]) => declaredColumn(column, isView && type === "BLOB" ? "" : type));
    const keyed = rows.filter((row) => row[5] !== "0").sort((left, right) => Number(left[5]) - Number(right[5]));
    return { columns, primaryKey: keyed.map((row) => row[1]) };
  } catch (error) {
    if (isSqlError(error)) return { columns: [], primaryKey: [] };
    throw error;
  }
}

function readTable(connection: Connection, table: Listed): Table {
  return { ...table, ...readColumns(connection, table), foreignKeys: readForeignKeys(connection, table.name) };
}

function readForeignKeys(connection: Connection, name: string): ForeignKey[] {
  const rows = connection.all<KeyRow>(`PRAGMA main.foreign_key_list(${quote(name)})`);
  // SQLite lists the last declared first.
  return [...groupBy(rows, ([id]) => id).values()].reverse().flatMap((key) => {
    const [[, , parent]] = key as [KeyRow];
    const [columns, named] = [key.map((row) => row[3]), key.flatMap((row) => row[4] || [])];
    // A key that names no columns refers to its parent's primary key.
    const to = named.length > 0 ? named : readColumns(connection, { name: parent, isView: false }).primaryKey;
    return to.length === columns.length ? { columns, table: { name: parent }, to } : [];
  });
}
