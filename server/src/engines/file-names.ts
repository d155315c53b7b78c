import { basename } from "node:path";

export function hasDataFileEnding(path: string): boolean {
  return /\.(csv|tsv|psv|txt|json|jsonl|ndjson|parquet|parq|pq|xls[xm]?)(\.gz)?$/i.test(path);
}

/** These hold the project's passwords, and are never read as data. */
export function isEnvironmentFile(path: string): boolean {
  return /^\.env(\.|$)/i.test(basename(path));
}
