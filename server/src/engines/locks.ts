import type { EngineSpec } from "./engine";
import { hasDataFileEnding } from "./file-names";

/**
 * Closing any handle on a file drops every POSIX lock that the process holds on it, and a database whose locks are gone
 * loses committed rows. A look inside a file would do that too, so only its name can clear it.
 */
export function mayOpenDatabaseFile(spec: EngineSpec): boolean {
  if (spec.type !== "files") return "path" in spec;
  return spec.relations.some((relation) => relation.kind === "file" && !hasDataFileEnding(relation.path));
}
