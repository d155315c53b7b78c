import { existsSync, readdirSync } from "node:fs";
import { basename, dirname } from "node:path";
import { didYouMean } from "../base/text/names";
import { messageOf } from "../base/text/prose";
import { EngineError } from "./engine";

/** The error for an absolute path that is not there, with the nearest name in the last folder that is. */
export function missingPath(
  what: string,
  path: string,
  isCandidate: (name: string) => boolean = () => true,
): EngineError {
  let absent = path;
  while (dirname(absent) !== absent && !existsSync(dirname(absent))) absent = dirname(absent);
  const hint = didYouMean(basename(absent), namesIn(dirname(absent)).filter(isCandidate));
  return new EngineError("source", `There is no ${what} at ${path}.${hint}`);
}

export function cannotRead(path: string, error: unknown): EngineError {
  return new EngineError("source", `Cannot read ${path}: ${messageOf(error)}`);
}

export function isMissing(error: unknown): boolean {
  const { code } = error as NodeJS.ErrnoException;
  return code === "ENOENT" || code === "ENOTDIR";
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
