import { lstatSync, statSync, type BigIntStats } from "node:fs";
import { dirname } from "node:path";
import { messageOf } from "../../base/text/prose";
import { EngineError } from "../engine";

/** Undefined when nothing is at the path. Any other failure is an error that names it. */
export function onPath<T>(path: string, call: () => T): T | undefined {
  try {
    return call();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ENOTDIR") return undefined;
    throw new EngineError("source", `Cannot read ${path}: ${messageOf(error)}`);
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
