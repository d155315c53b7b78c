import type { QueryError } from "mysql2";
import { NOT_A_NUMBER_MESSAGE } from "../../dialects/spelling";
import { readComplaint } from "../../language/sql/complaints";
import { EngineError, type ServerSpec } from "../engine";
import { sqlError } from "../redact";
import type { Address } from "../server/address";
import { connectError, lostError, passwordError } from "../server/network";
import { NEEDS_TRUSTED_KEY } from "./login";
import { TLS_WORDS } from "./target";

const ACCESS_DENIED = [1045, 1698];
const READ_ONLY_TRANSACTION = 1792;
const OUT_OF_RANGE = 1690;
/** Shutting down, killed, and idle for too long. */
const DISCONNECTED = [1053, 1927, 4031];
/** KILL QUERY, and the time limits of MariaDB and MySQL. */
const INTERRUPTED = [1317, 1969, 3024];
/** Errors outside the syntax class that are still about names, types, locks and limits, and quote no cell. */
const ABOUT_THE_QUERY = [1038, 1046, 1052, 1111, 1114, 1116, 1117, 1193, 1205, 1222, 1241, 1267, 1271, 1356, 3636];
const NEEDS_TLS = 3159;

const TURN_TLS_ON =
  "In the url, set ssl-mode=VERIFY_CA with its authority's PEM file as ssl-ca=ca.pem, or ssl-mode=REQUIRED if the authority is a public one";

/** Whether a login that failed with TLS might work without it, or the other way round. */
export function isAboutTransport({ code, errno }: QueryError): boolean {
  return code === "HANDSHAKE_NO_SSL_SUPPORT" || code === "HANDSHAKE_SSL_ERROR" || errno === NEEDS_TLS;
}

export function loginError(error: QueryError, address: Address, spec: ServerSpec): EngineError {
  if (ACCESS_DENIED.some((errno) => errno === error.errno)) return passwordError(address, spec.password);
  const advice = loginAdvice(error);
  return connectError(advice ? new Error(advice) : error, address, TLS_WORDS);
}

function loginAdvice({ code, errno, message }: QueryError): string | undefined {
  const wantsPassword = `it wants the password itself, which goes only over TLS that the url asks for. ${TURN_TLS_ON}`;
  if (errno === NEEDS_TLS) return `it needs TLS. ${TURN_TLS_ON}`;
  if (code === "MYSQL_CLEAR_PASSWORD_NOT_ENABLED") return wantsPassword;
  if (code === NEEDS_TRUSTED_KEY)
    return `${wantsPassword}. On a network that you trust, allowPublicKeyRetrieval=true will do`;
  const [, method] = /unknown plugin (\w+)/.exec(message) ?? [];
  const known = "mysql_native_password, caching_sha2_password, sha256_password, ed25519 or mysql_clear_password";
  return method && `the account logs in with ${method}, which dqrule does not have. Use an account with ${known}`;
}

export function isFatal(error: QueryError): boolean {
  return error.fatal || error.sqlState === undefined || DISCONNECTED.some((errno) => errno === error.errno);
}

export function queryError(error: QueryError, sql: string, mayHaveReadRows: boolean, address: Address): EngineError {
  const { errno = 0, sqlState } = error;
  if (sqlState === undefined) return lostError(address);
  if (isFatal(error)) return lostError(address, error.message);
  if (errno === READ_ONLY_TRANSACTION) return new EngineError("refused", `A rule only reads: ${error.message}`);
  if (INTERRUPTED.includes(errno)) return new EngineError("source", `The server stopped the query: ${error.message}.`);
  if (errno === OUT_OF_RANGE && error.message.includes(NOT_A_NUMBER_MESSAGE)) {
    return new EngineError("sql", NOT_A_NUMBER_MESSAGE.slice(1, -1));
  }
  if (mayHaveReadRows && !sqlState.startsWith("42") && !ABOUT_THE_QUERY.includes(errno)) {
    return sqlError(error.message, sql);
  }
  const message = error.message.replace(/; check the manual .*? to use near/, " near").replace(/ at line \d+$/, "");
  return new EngineError("sql", message, { position: positionOf(error.message, sql) });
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
    const found = text.indexOf(near.replace(/\?.*|\.\.\.$/s, ""), lineStart);
    return found < 0 ? lineStart : found;
  }
  return readComplaint(message, sql, "mysql").parts[0]?.start;
}
