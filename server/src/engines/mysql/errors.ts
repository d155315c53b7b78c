import type { QueryError } from "mysql2";
import { NOT_A_NUMBER_MESSAGE } from "../../dialects/spelling";
import { codeTokens, isSymbol, isWord, unquote } from "../../sql/tokens";
import { EngineError, type Row, type ServerSpec } from "../engine";
import { redact, sqlError } from "../redact";
import type { Address } from "../server/address";
import { connectError, lostError, passwordError } from "../server/network";
import { KEPT_WARNINGS } from "./settings";

const ACCESS_DENIED = [1045, 1698];
const READ_ONLY_TRANSACTION = 1792;
const OUT_OF_RANGE = 1690;
/** Shutting down, killed, and idle for too long. */
const DISCONNECTED = [1053, 1927, 4031];
/** KILL QUERY, and the time limits of MariaDB and MySQL. */
const INTERRUPTED = [1317, 1969, 3024];
/** Errors outside the syntax class that are still about names, types, locks and limits, and quote no cell. */
const ABOUT_THE_QUERY = [1038, 1046, 1052, 1111, 1114, 1116, 1117, 1193, 1205, 1222, 1241, 1267, 1271, 1356, 3636];
/**
 * Warnings that mean the rows are wrong: a regular expression gave up, a value was cut to fit a limit or replaced
 * by NULL, or the query ended early.
 */
const INCOMPLETE = ["1139", "1260", "1301", "1931"];
const MAY_GIVE_UP = ["regexp", "rlike", "regexp_instr", "regexp_replace", "regexp_substr"];

export function loginError(error: QueryError, address: Address, spec: ServerSpec): EngineError {
  if (ACCESS_DENIED.includes(error.errno!)) return passwordError(address, spec.password);
  const needsKey = error.code === "PUBLIC_KEY_RETRIEVAL_NOT_ALLOWED";
  const advice =
    "it takes a password only when encrypted. Add ssl-mode=REQUIRED to the url, or on a network that you trust, allowPublicKeyRetrieval=true";
  return connectError(needsKey ? new Error(advice) : error, address, "ssl-ca");
}

export function isFatal(error: QueryError): boolean {
  return error.fatal || error.sqlState === undefined || DISCONNECTED.includes(error.errno!);
}

export function queryError(error: QueryError, sql: string, mayHaveReadRows: boolean, address: Address): EngineError {
  const { errno = 0, sqlState } = error;
  if (isFatal(error)) return lostError(address, sqlState === undefined ? undefined : error.message);
  if (errno === READ_ONLY_TRANSACTION) return new EngineError("refused", `A rule only reads: ${error.message}`);
  if (INTERRUPTED.includes(errno)) return new EngineError("source", `The server stopped the query: ${error.message}.`);
  if (errno === OUT_OF_RANGE && error.message.includes(NOT_A_NUMBER_MESSAGE)) {
    return new EngineError("sql", NOT_A_NUMBER_MESSAGE.slice(1, -1));
  }
  if (mayHaveReadRows && !sqlState!.startsWith("42") && !ABOUT_THE_QUERY.includes(errno)) {
    return sqlError(error.message, sql);
  }
  const message = error.message.replace(/; check the manual .*? to use near/, " near").replace(/ at line \d+$/, "");
  return new EngineError("sql", message, { position: positionOf(error.message, sql) });
}

/** From the rows of SHOW WARNINGS. None of these warnings quotes a cell. */
export function incompleteResult(warnings: readonly Row[], sql: string): EngineError | undefined {
  const warning = warnings.find(([level, code]) => level === "Warning" && INCOMPLETE.includes(String(code)));
  if (warning) return new EngineError("sql", `The server gave an incomplete result: ${warning[2]}`);
  // The server drops warnings past its limit. An error splits a fused scan, and each part then has the list to itself.
  const mayHideOne =
    warnings.length >= KEPT_WARNINGS && codeTokens(sql, "mysql").some((token) => isWord(token, ...MAY_GIVE_UP));
  if (!mayHideOne) return undefined;
  const reason = "The query raised too many warnings to tell whether a regular expression gave up.";
  const [, , first] = warnings[0]!;
  const { message, withCells } = redact(first!, sql);
  return new EngineError("sql", `${reason} The first is: ${message}`, {
    withCells: withCells && `${reason} The first is: ${withCells}`,
  });
}

/** MySQL gives no offset, only the text that it stopped at or the name that it could not find. */
function positionOf(message: string, sql: string): number | undefined {
  const [, near, line] = /near '(.*)' at line (\d+)$/s.exec(message) ?? [];
  if (near !== undefined) {
    const text = sql.trimEnd();
    if (text.endsWith(near)) return text.length - near.length;
    // The server trims the query before it counts lines, and cuts the text that it quotes.
    const lines = text.trimStart().split("\n");
    const lineStart = text.length - lines.slice(Number(line) - 1).join("\n").length;
    const found = text.indexOf(near.replace(/\.\.\.$/, "").split("?")[0]!, lineStart);
    return found < 0 ? lineStart : found;
  }
  const named = /^(?:Unknown column|Column|Table) '(.*?)' (?:in|doesn)|^FUNCTION (\S+) does not/.exec(message);
  if (!named) return undefined;
  const parts = (named[1] ?? named[2]!).toLowerCase().split(".");
  const tokens = codeTokens(sql, "mysql");
  const spells = (at: number, name: string | undefined): boolean =>
    tokens[at] !== undefined && tokens[at].kind !== "string" && unquote(tokens[at]).toLowerCase() === name;
  const places = tokens.flatMap((_, at) => (spells(at, parts.at(-1)) ? [at] : []));
  const qualified = places.find((at) => isSymbol(tokens[at - 1], ".") && spells(at - 2, parts.at(-2)));
  const bare = places.find((at) => !isSymbol(tokens[at - 1], "."));
  return tokens[qualified === undefined ? (bare ?? -1) : qualified - 2]?.start;
}
