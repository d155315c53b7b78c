import { existsSync, readdirSync } from "node:fs";
import { basename, dirname } from "node:path";
import { didYouMean } from "../../base/text/names";
import { EngineError } from "../engine";

/** The error for an absolute path that is not there, with the nearest name in the last folder that is. */
export function missingPath(what: string, path: string): EngineError {
  let absent = path;
  while (dirname(absent) !== absent && !existsSync(dirname(absent))) absent = dirname(absent);
  return new EngineError(
    "source",
    `There is no ${what} at ${path}.${didYouMean(basename(absent), namesIn(dirname(absent)))}`,
  );
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
