import picomatch from "picomatch/posix";
import { type Dirent, readdirSync } from "node:fs";
import { isAbsolute, join, relative, resolve, sep } from "node:path";
import type { CatalogOwner } from "../catalog/owner";
import { DATE_VARIABLE } from "../language/sql/tokens";
import { findRoot, isIgnoredFolder, projectPath } from "../project/disk/files";
import { PROJECT_FILE } from "../project/shared";

export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** Whether a path lies in a folder that the project at `root` leaves out. */
export function isLeftOut(root: string, path: string): boolean {
  return projectPath(root, path).split("/").slice(0, -1).some(isIgnoredFolder);
}

/** The roots of a workspace folder: the project that it is in, else itself, and the projects under it. */
export function rootsOf(folder: string): string[] {
  const roots = new Set([findRoot(folder) ?? folder]);
  const visit = (here: string): void => {
    for (const entry of entriesOf(here)) {
      if (entry.name === PROJECT_FILE) roots.add(here);
      else if (entry.isDirectory() && !isIgnoredFolder(entry.name)) visit(join(here, entry.name));
    }
  };
  visit(folder);
  return [...roots];
}

export function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    // The folder is closed to us, or its name is still being typed.
    return [];
  }
}

/** Whether a change to one of these paths can change a catalog. */
export function readsAnyOf(owner: CatalogOwner, root: string, paths: readonly string[]): boolean {
  if (!("rules" in owner)) {
    const own = owner.path === undefined ? undefined : resolve(root, owner.path);
    return paths.some((path) => path.replace(/[-.]wal$/, "") === own);
  }
  if (owner.source?.kind !== "file" && owner.source?.kind !== "folder") return false;
  const own = resolve(root, owner.source.path);
  const matches = picomatch(projectPath(root, own).replace(new RegExp(DATE_VARIABLE, "g"), "*") || ".");
  return paths.some((path) => isInside(path, own) || matches(projectPath(root, path)));
}
