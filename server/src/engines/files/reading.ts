import type { Session } from "../duckdb/session";
import { quoteText } from "../duckdb/text";
import type { Doubts } from "./values/typing";

/** How to get the rows of a relation whose files are at one version. */
export interface Reading {
  /** A query for the rows. Undefined when there is no file, or none with a header. */
  readonly sql: string | undefined;
  /** By column, in lower case. */
  readonly doubts?: ReadonlyMap<string, Doubts>;
  readonly typeless?: true;
  readonly fileColumn?: string;
}

/** What is at hand while a relation is read. */
export interface Loading {
  readonly session: Session;
  readonly signal: AbortSignal;
  /** The name of the table that rows may be loaded into. It is dropped with the reading. */
  readonly table: string;
}

/** DuckDB takes every path as a glob. */
export function literalPath(path: string): string {
  return path.replace(/[[*?]/g, "[$&]");
}

export function fileColumnName(taken: readonly string[]): string {
  let name = "filename";
  while (taken.some((other) => other.toLowerCase() === name)) name = `_${name}`;
  return name;
}

/** SQL for a file's label, from SQL for the path that DuckDB reports. */
export function labelOf(path: string, files: readonly { path: string; label: string }[]): string {
  const pairs = files.map((file) => `${quoteText(file.path)}: ${quoteText(file.label)}`);
  return `coalesce(MAP {${pairs.join(", ")}}[${path}], ${path})`;
}
