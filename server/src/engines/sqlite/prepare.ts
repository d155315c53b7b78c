import { didYouMean } from "../../base/text/names";
import { messageOf } from "../../base/text/prose";
import type { Column } from "../../language/sql/catalog";
import { readComplaint } from "../../language/sql/complaints";
import { codeTokens, isSymbol, isWord, splitAtCommas, type Token, unquote } from "../../language/sql/tokens";
import { EngineError } from "../engine";
import { listTables, missingModule, readColumns } from "./catalog";
import { type Connection, isSqlError, SqliteError } from "./connection";
import { Cursor } from "./cursor";
import { compiled } from "./functions";
import { declaredColumn } from "./kinds";
import { isDoubleQuoted, meantAsNames, withStrictQuotes } from "./quoted-names";

const RESULT_VIEW = "dqrule result";

/** Compiles a query that the guard has passed. No row is read, so no message here can hold a cell. */
export function prepareQuery(connection: Connection, sql: string): Cursor {
  const tokens = codeTokens(sql, "sqlite");
  checkLiterals(tokens);
  try {
    checkQuotedNames(connection, sql, tokens);
    const types = selectsOnlyCalls(tokens) ? [] : declaredTypes(connection, sql);
    const statement = connection.prepare(sql);
    const declared = statement.names.map((name, index) => declaredColumn(name, types[index] ?? ""));
    return new Cursor(statement, declared, sql);
  } catch (error) {
    throw isSqlError(error) ? explained(connection, error, sql, tokens) : error;
  }
}

/** SQLite would take a parameter as NULL, and meet a bad pattern only at the first row that is not NULL. */
function checkLiterals(tokens: readonly Token[]): void {
  tokens.forEach((token, at) => {
    const [before, next, position] = [tokens[at - 1], tokens[at + 1], token.start];
    const isNameTail = before?.kind === "word" && before.end === position && token.text === "$";
    if (token.kind === "symbol" && "?:@$#".includes(token.text) && !isNameTail) {
      throw new EngineError("sql", `${token.text} starts a parameter, and nothing gives it a value.`, { position });
    }
    if (token.kind !== "string" || token.unclosed || !isWord(before, "regexp") || isSymbol(next, "||")) return;
    try {
      compiled(unquote(token));
    } catch (error) {
      throw new EngineError("sql", messageOf(error), { position });
    }
  });
}

function checkQuotedNames(connection: Connection, sql: string, tokens: readonly Token[]): void {
  const quoted = tokens.filter(isDoubleQuoted);
  if (quoted.length === 0) return;
  try {
    connection.prepare(withStrictQuotes(sql, quoted)).finalize();
  } catch (error) {
    if (!isSqlError(error)) throw error;
    // Any other fault is best worded from the text as it was written.
    if (!error.message.startsWith("no such column")) return;
    connection.prepare(withStrictQuotes(sql, meantAsNames(tokens, columnsInReach(connection, tokens)))).finalize();
  }
}

/** A function's result declares no type. This spares the usual scan of counts a second compilation. */
function selectsOnlyCalls(tokens: readonly Token[]): boolean {
  const isCall = ([name, next]: Token[]): boolean =>
    name?.kind === "word" && isSymbol(next, "(") && !isWord(name, "cast", "distinct", "all");
  return isWord(tokens[0], "select") && splitAtCommas(tokens.slice(1)).every(isCall);
}

/** sql.js does not export `sqlite3_column_decltype`, but a view in the private, in-memory schema knows the same. */
function declaredTypes(connection: Connection, sql: string): string[] {
  try {
    connection.all(`CREATE TEMP VIEW "${RESULT_VIEW}" AS ${sql}`);
  } catch (error) {
    if (isSqlError(error)) return [];
    throw error;
  }
  const { columns } = readColumns(connection, { name: RESULT_VIEW, isView: true }, "temp");
  connection.all(`DROP VIEW temp."${RESULT_VIEW}"`);
  return columns.map((column) => column.type);
}

function columnsInReach(connection: Connection, tokens: readonly Token[]): Column[] {
  const named = new Set(tokens.map((token) => unquote(token).toLowerCase()));
  const aliases = tokens
    .filter((_, at) => isWord(tokens[at - 1], "as"))
    .map((token) => declaredColumn(unquote(token), ""));
  const tables = listTables(connection).filter((table) => named.has(table.name.toLowerCase()));
  return [...tables.flatMap((table) => readColumns(connection, table).columns), ...aliases];
}

function explained(connection: Connection, error: SqliteError, sql: string, tokens: readonly Token[]): EngineError {
  const [, what, subject = ""] = /^no such (column|table|function): (.*)$/s.exec(error.message) ?? [];
  const given = tokens.find((token) => token.start === error.position);
  const at = given?.start ?? readComplaint(error.message, sql, "sqlite").parts.at(-1)?.start;
  const position = at ?? (error.message === "incomplete input" ? tokens.at(-1)?.end : undefined);
  if (!what) return new EngineError("sql", missingModule(error) ?? error.message, { position });

  const name = given && unquote(given) === subject ? subject : subject.split(".").at(-1)!;
  const candidates =
    what === "column"
      ? columnsInReach(connection, tokens).map((column) => column.name)
      : what === "table"
        ? listTables(connection).map((table) => table.name)
        : connection.all<[name: string]>("PRAGMA function_list").map(([each]) => each);
  const others = candidates.filter((candidate) => candidate.toLowerCase() !== name.toLowerCase());
  const isAmbiguous = what === "column" && given && isDoubleQuoted(given) && name === subject;
  const hint = didYouMean(name, others) || (isAmbiguous ? " Double quotes hold a name; text takes single quotes." : "");
  return new EngineError("sql", hint ? `${error.message}.${hint}` : error.message, { position });
}
