import { mapped, type MappedText } from "../base/text/mapped";
import { expandOwn } from "../compile/own-sql";
import type { RowsSql } from "../compile/rows-sql";
import { plainNumber } from "../dialects/literals";
import { EngineError } from "../engines/engine";
import { combinesSubqueries, startsQuery, statementTokens } from "../language/model/sql";
import type { Sql } from "../language/model/types";
import { isNumeric } from "../language/sql/catalog";
import { isWord, splitAtCommas } from "../language/sql/tokens";
import type { Reading } from "../plan/reading";
import { type Aggregated, aggregatedAt } from "../plan/requests";
import type { Work } from "../plan/work";
import type { Statement } from "./definition";

const NUMERAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

/** A value that is NaN or infinite. Where an engine cannot raise an error, that is also how a macro refuses a stray. */
export class NotFinite extends EngineError {}

/** How to get one number from an aggregate or a query. `SELECT aggregate FROM ${tableName}` shares the scan too. */
export function numberStatement(purpose: Statement["purpose"], sql: Sql, rows: RowsSql): Statement {
  const tokens = statementTokens(sql.source.text, rows.dialect.name);
  const expand = (part: Sql): MappedText => expandOwn(part, rows, purpose === "value" ? "metric" : "condition");
  if (combinesSubqueries(tokens)) return { purpose, query: mapped`SELECT ${expand(sql)}` };
  if (!startsQuery(tokens)) return { purpose, scan: { rows, aggregates: [expand(sql)] } };
  const isPlainSelect =
    tokens.length > 3 &&
    isWord(tokens[0], "select") &&
    isWord(tokens.at(-2), "from") &&
    tokens.at(-1)?.text === "${tableName}" &&
    !sql.bindings.has("tableName") &&
    tokens.slice(1, -2).every((token) => !isWord(token, "select", "from", "as"));
  const list = isPlainSelect ? tokens.slice(1, -2) : [];
  if (list.at(-1)?.text !== ")" || isWord(list[0], "distinct", "all") || splitAtCommas(list).length > 1) {
    return { purpose, query: expand(sql) };
  }
  const source = sql.source.slice(list[0]!.start, list.at(-1)!.end);
  return { purpose, scan: { rows, aggregates: [expand({ ...sql, source })] } };
}

/** The statement's value as a plain decimal, or null. */
export function* readNumber(statement: Statement, reading: Reading): Work<string | null> {
  const [found] =
    "scan" in statement
      ? yield* reading.of(statement.scan.rows).aggregate(statement.scan.aggregates)
      : [aggregatedAt(yield* reading.oneRow(statement.purpose, statement.query), 0)];
  return found ? toNumber(found) : null;
}

function toNumber({ cell, column }: Aggregated): string | null {
  if (cell === null) return null;
  if ((isNumeric(column.kind) || column.kind === "other") && NUMERAL.test(cell)) return plainNumber(cell);
  if (/^(NaN|-?Infinity)$/.test(cell)) {
    throw new NotFinite("sql", `The value is ${cell}. Something in the data is not a finite number.`);
  }
  const message = `Expected a number, but the value is ${column.kind === "other" ? "text" : column.kind}`;
  throw new EngineError("sql", `${message}.`, { withCells: `${message}: ${cell.slice(0, 100)}` });
}
