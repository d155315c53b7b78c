import type { Rule } from "./rules";

export type ServerPlace = Readonly<{ engine: "postgres" | "trino"; url: string; password?: string }>;
export type FilePlace = Readonly<{ engine: "sqlite" | "parquet" | "csv"; path: string }>;
/** Where a table is. */
export type Place = ServerPlace | FilePlace;

export interface Workload<At extends Place = Place> {
  readonly place: At;
  readonly table: string;
  readonly rules: readonly Rule[];
}

/** By rule name: its count of failed rows, or its aggregate. A tool that tells only whether an aggregate passed gives that. */
export type Findings = Readonly<Record<string, number | boolean>>;

export interface Contender {
  readonly name: string;
  /** Writes the tool's own files, and gives the work to time. */
  prepare(workload: Workload): () => Findings | Promise<Findings>;
}

/** As the peers' configuration files want it. */
export function addressOf({ url, password }: ServerPlace) {
  const { hostname, port, username, pathname } = new URL(url);
  return { host: hostname, port: Number(port), user: username, password, database: pathname.slice(1) };
}
