import { existsSync, rmdirSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { URI } from "vscode-uri";
import { UserError } from "../../base/errors";
import { projectPath } from "../../project/disk/files";
import type { FileChange } from "../../protocol/changes";

/** The folders that a change has to make. Throws a `UserError` when a file stands in the place of one. */
export function foldersToMake(root: string, files: readonly FileChange[]): string[] {
  const missingUpTo = (folder: string): string[] => {
    if (!existsSync(folder)) return [...missingUpTo(dirname(folder)), folder];
    if (statSync(folder).isDirectory()) return [];
    throw new UserError(`${projectPath(root, folder)} is a file, so nothing can go inside it.`);
  };
  return files.flatMap(({ after }) => (after ? missingUpTo(folderOf(after.uri)) : []));
}

/** The folders that changes have made, so that an Undo takes them along and leaves the user's own. */
export class MadeFolders {
  private readonly made = new Set<string>();

  /** Call it once a change is on disk, with the folders that it made. */
  follow(files: readonly FileChange[], folders: readonly string[]): void {
    for (const folder of folders) this.made.add(folder);
    for (const { before } of files) if (before) this.removeIfEmpty(folderOf(before.uri));
  }

  private removeIfEmpty(folder: string): void {
    if (!this.made.has(folder)) return;
    try {
      rmdirSync(folder);
    } catch {
      // It holds other files, or is gone already.
      if (existsSync(folder)) return;
    }
    this.made.delete(folder);
    this.removeIfEmpty(dirname(folder));
  }
}

function folderOf(uri: string): string {
  return dirname(URI.parse(uri).fsPath);
}
