import { lstatSync, statSync, type BigIntStats } from "node:fs";
import { dirname } from "node:path";
import { EngineError } from "../engine";
import { cannotRead, isMissing } from "../path-errors";

/** Undefined when nothing is at the path. Any other failure is an error that names it. */
export function onPath<T>(path: string, call: () => T): T | undefined {
  try {
    return call();
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw cannotRead(path, error);
  }
}

/** Undefined when nothing is at the path. A link to nothing is an error, for its target may be a disk that is away. */
export function statOf(path: string): BigIntStats | undefined {
  const stats = onPath(path, () => statSync(path, { bigint: true }));
  if (stats) return stats;
  if (onPath(path, () => lstatSync(path))?.isSymbolicLink()) {
    throw new EngineError("source", `${path} is a link to something that is not there.`);
  }
  if (dirname(path) !== path) statOf(dirname(path));
  return undefined;
}
