import { DatabaseError } from "pg";
import { EngineError, type ServerSpec } from "../engine";
import { sqlError } from "../redact";
import type { Address } from "../server/address";
import { connectError, isUnreachable, lostError, passwordError } from "../server/network";
import { TLS_WORDS } from "./target";

const NO_RULE_LETS_IN = "28000";

function isWrongPassword(error: unknown): boolean {
  return error instanceof DatabaseError && (error.code === "28P01" || /authentication failed/.test(error.message));
}

/** Whether a login that failed with TLS might work without it, or the other way round. */
export function isAboutTransport(error: unknown): boolean {
  if (error instanceof DatabaseError) return error.code === NO_RULE_LETS_IN && !isWrongPassword(error);
  return !(error instanceof EngineError) && !isUnreachable(error);
}

/** Of the errors of several attempts, the server's own words tell most. */
export function loginError(errors: readonly unknown[], address: Address, spec: ServerSpec): EngineError {
  const error = errors.find((each) => each instanceof DatabaseError) ?? errors.at(-1);
  return isWrongPassword(error) ? passwordError(address, spec.password) : connectError(error, address, TLS_WORDS);
}

export function isFatal(error: unknown): boolean {
  // The severity is translated, and the code is not.
  return !(error instanceof DatabaseError) || /^(08|57P)/.test(error.code ?? "") || error.severity === "FATAL";
}

/** `place` stands in where the server gives no position. */
export function queryError(
  error: unknown,
  sql: string,
  mayHaveReadRows: boolean,
  address: Address,
  place?: number,
): EngineError {
  if (!(error instanceof DatabaseError)) return lostError(address);
  const { code = "", message, hint } = error;
  if (isFatal(error)) return lostError(address, message);
  if (code === "25006") return new EngineError("refused", `A rule only reads: ${message}.`);
  if (code === "57014") return new EngineError("source", `The server stopped the query: ${message}.`);
  // PostgreSQL counts characters from 1.
  const position = error.position ? [...sql].slice(0, Number(error.position) - 1).join("").length : place;
  // These classes are about locks, limits, the disk and rights.
  if (mayHaveReadRows && !/^(40|53|54|55|58|42501)/.test(code)) return sqlError(message, sql, position);
  return new EngineError("sql", hint ? `${message}. ${hint}` : message, { position });
}
