import { lstatSync, realpathSync } from "node:fs";
import { basename } from "node:path";

export function hasDataFileEnding(path: string): boolean {
  return /\.(csv|tsv|psv|txt|json|jsonl|ndjson|parquet|parq|pq|xls[xm]?)(\.gz)?$/i.test(path);
}

/** These hold the project's passwords, and are never read as data, by their own name or through a link. */
export function isEnvironmentFile(path: string): boolean {
  const isLink = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  return [path, ...(isLink ? [realpathSync(path)] : [])].some((each) => /^\.env(\.|$)/i.test(basename(each)));
}
