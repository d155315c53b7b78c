import { mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { open, rename, rm } from "node:fs/promises";
import { basename, join, resolve } from "node:path";

const DEFAULT_NAME = ".dqrule";
const IGNORE_FILE = ".gitignore";
export const DRAFT_ENDING = ".tmp";

/** Where a project's history is kept. */
export function historyFolder(root: string, override?: string): string {
  const moved = override ?? process.env.DQRULE_HISTORY;
  return moved ? resolve(moved) : join(root, DEFAULT_NAME);
}

/** Makes the folder, which git then ignores. One that already holds a user's own files is not hidden from them. */
export function prepareFolder(folder: string): void {
  mkdirSync(folder, { recursive: true });
  const isOurs = basename(folder) === DEFAULT_NAME || readdirSync(folder).every((name) => name === IGNORE_FILE);
  if (isOurs) hideFromGit(folder);
}

export function hideFromGit(folder: string): void {
  const path = join(folder, IGNORE_FILE);
  // A full disk or a kill can leave the file there and empty.
  if (!statSync(path, { throwIfNoEntry: false })?.size) writeFileSync(path, "*\n");
}

/** The names in a folder. One that does not exist has none, but one that cannot be read is an error. */
export function namesIn(folder: string): string[] {
  return statSync(folder, { throwIfNoEntry: false }) ? readdirSync(folder) : [];
}

/** After a kill, a full disk or a power cut, the path holds either what it held before or all of the text. */
export async function writeWhole(path: string, text: string, mode = 0o666): Promise<void> {
  const draft = `${path}.${Math.random().toString(36).slice(2)}${DRAFT_ENDING}`;
  try {
    const file = await open(draft, "wx", mode);
    try {
      await file.writeFile(text);
      await file.datasync();
    } finally {
      await file.close();
    }
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true });
    throw error;
  }
}
