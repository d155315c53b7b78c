import { LosslessNumber, parse } from "lossless-json";
import { EngineError } from "../engine";
import { sqlError } from "../redact";

export interface Failure {
  readonly message?: string;
  readonly errorName: string;
  readonly errorType: "USER_ERROR" | "INTERNAL_ERROR" | "INSUFFICIENT_RESOURCES" | "EXTERNAL";
  readonly errorLocation?: { readonly lineNumber: number; readonly columnNumber: number };
}

/** One answer of the client protocol. The query is over when one has no `nextUri`. */
export interface Page {
  readonly id: string;
  readonly nextUri?: string;
  readonly columns?: readonly { readonly name: string; readonly type: string }[];
  readonly data?: readonly (readonly unknown[])[];
  readonly error?: Failure;
}

const LONG_INTEGER = /[[,:]-?\d{16,}[\],}]/;

export function parsePage(body: string): Page {
  try {
    // The built-in parser is several times faster, and exact up to 15 digits.
    const page = (LONG_INTEGER.test(body) ? parse(body, null, exactNumber) : JSON.parse(body)) as Page;
    if (typeof page.id === "string" && Array.isArray(page.data ?? [])) return page;
  } catch {
    // A parser's message quotes the text, which holds cells.
  }
  throw new EngineError("source", "The server's answer is not Trino's. Check the url's host and port.");
}

function exactNumber(text: string): number | LosslessNumber {
  return /^-?\d{16,}$/.test(text) ? new LosslessNumber(text) : Number(text);
}

const STOPPED =
  /^(USER_CANCELED|ADMINISTRATIVELY_|ABANDONED_|SERVER_|NO_NODES|REMOTE_|TOO_MANY_REQUESTS|PAGE_TRANSPORT)/;
const QUOTES_NO_CELL = /^(PERMISSION_DENIED|INVALID_SESSION_PROPERTY|QUERY_|MISSING_|(CATALOG|SCHEMA|TABLE)_NOT_FOUND)/;

/** `linesBefore` counts the lines that were put in front of `sql`. */
export function queryError(failure: Failure, sql: string, linesBefore: number): EngineError {
  const { errorName, errorType, errorLocation } = failure;
  const message = (failure.message ?? errorName).replace(/^line \d+:\d+: /, "");
  if (STOPPED.test(errorName)) return new EngineError("source", `The server stopped the query: ${message}`);
  // Only analysis gives a place, and it reads no rows.
  if (errorLocation) {
    const lines = sql.split("\n");
    const line = errorLocation.lineNumber - 1 - linesBefore;
    const before = [
      ...lines.slice(0, line),
      [...(lines[line] ?? "")].slice(0, errorLocation.columnNumber - 1).join(""),
    ];
    const position = line < 0 ? undefined : Math.min(before.join("\n").length, sql.length);
    return new EngineError("sql", message.replace(/(Expecting: .{80}[^,]*), .*/s, "$1, …"), { position });
  }
  if (errorType === "INSUFFICIENT_RESOURCES" || QUOTES_NO_CELL.test(errorName)) return new EngineError("sql", message);
  if (errorType === "USER_ERROR") return sqlError(message, sql);
  // Little of a connector's message survives redaction, so its name goes in front.
  return sqlError(`${errorName}: ${message}`, `${sql} ${errorName}`);
}
