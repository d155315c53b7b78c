import { DatabaseError } from "pg";
import { EngineError, type ServerSpec } from "../engine";
import { sqlError } from "../redact";
import type { Address } from "../server/address";
import { connectError, lostError, passwordError } from "../server/network";

export function loginError(error: unknown, address: Address, spec: ServerSpec): EngineError {
  const isRefused =
    error instanceof DatabaseError && (error.code === "28P01" || /authentication failed/.test(error.message));
  return isRefused ? passwordError(address, spec.password) : connectError(error, address, "sslrootcert");
}

export function isFatal(error: unknown): boolean {
  // The severity is translated, and the code is not.
  return !(error instanceof DatabaseError) || /^(08|57P)/.test(error.code ?? "") || error.severity === "FATAL";
}

export function queryError(error: unknown, sql: string, mayHaveReadRows: boolean, address: Address): EngineError {
  if (!(error instanceof DatabaseError)) return lostError(address);
  const { code = "", message, hint } = error;
  if (isFatal(error)) return lostError(address, message);
  if (code === "25006") return new EngineError("refused", `A rule only reads: ${message}.`);
  if (code === "57014") return new EngineError("source", `The server stopped the query: ${message}.`);
  // PostgreSQL counts characters from 1.
  const position = error.position ? [...sql].slice(0, Number(error.position) - 1).join("").length : undefined;
  // These classes are about locks, limits, the disk and rights.
  if (mayHaveReadRows && !/^(40|53|54|55|58|42501)/.test(code)) return sqlError(message, sql, position);
  return new EngineError("sql", hint ? `${message}. ${hint}` : message, { position });
}
