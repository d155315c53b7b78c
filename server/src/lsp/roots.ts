import { type Dirent, readdirSync } from "node:fs";
import { isAbsolute, join, relative, sep } from "node:path";
import { PROJECT_FILE } from "../project/shared";
import { findRoot, isIgnoredFolder, projectPath } from "../project/disk/files";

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

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    // A folder that is closed to us holds no project that we could read.
    return [];
  }
}
