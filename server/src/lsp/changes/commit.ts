import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { URI } from "vscode-uri";
import { UserError } from "../../base/errors";
import { messageOf } from "../../base/text/prose";
import { TEMPLATES_FOLDER } from "../../ide/edits/paths";
import { type FileChange, type FileState, isSameText } from "../../protocol/changes";
import { projectPath } from "../../workspace/project";
import { isInside } from "../../workspace/roots";

const BOM = "\uFEFF";
/** The folders that changes have made, so that an Undo takes them along and leaves the user's own. */
const madeFolders = new Set<string>();

export function fileAt(root: string, uri: string): string {
  return projectPath(root, pathAt(uri));
}

/** Makes every change or none. It never waits, so no other request sees the files half changed. */
export function commit(root: string, changes: readonly FileChange[]): void {
  const folders = foldersToMake(root, changes);
  for (const change of changes) check(root, change);
  const waysBack: (() => void)[] = [];
  try {
    // Where letter case is ignored, two of the names may be one folder. Only the first makes it.
    for (const path of folders) if (fs.mkdirSync(path, { recursive: true })) waysBack.push(() => fs.rmdirSync(path));
    for (const change of changes) make(change, waysBack);
  } catch (error) {
    const stuck = waysBack.reverse().flatMap(faultsOf);
    if (stuck.length === 0) throw refusal(`a file could not be written (${messageOf(error)})`);
    throw new UserError(
      "file",
      `The change failed (${messageOf(error)}), and so did taking it back (${stuck.join("; ")}).`,
    );
  }
  for (const folder of folders) madeFolders.add(folder);
  for (const { before } of changes) if (before) removeIfEmpty(root, dirname(pathAt(before.uri)));
}

/** The folders that a change has to make, outermost first. Throws a `UserError` when a file is in the place of one. */
export function foldersToMake(root: string, files: readonly FileChange[]): Set<string> {
  const missingUpTo = (folder: string): string[] => {
    if (!fs.existsSync(folder)) return [...missingUpTo(dirname(folder)), folder];
    if (fs.statSync(folder).isDirectory()) return [];
    throw new UserError("conflict", `${projectPath(root, folder)} is a file, so nothing can go inside it.`);
  };
  return new Set(files.flatMap(({ after }) => (after ? missingUpTo(dirname(pathAt(after.uri))) : [])));
}

/** For an edit that the editor saves itself, one file at a time. What is not a file on disk is passed over. */
export function refuseReadOnly(root: string, uris: readonly string[]): void {
  const locked = uris.find((uri) => fs.existsSync(pathAt(uri)) && !isWritable(pathAt(uri)));
  if (locked) throw refusal(`${fileAt(root, locked)} is read-only`);
}

export function isOnDisk({ uri, text }: FileState): boolean {
  if (!fs.existsSync(pathAt(uri))) return false;
  return text === undefined || isSameText(new TextDecoder().decode(fs.readFileSync(pathAt(uri))), text);
}

function check(root: string, { before, after, saved }: FileChange): void {
  if (before) {
    const file = fileAt(root, before.uri);
    if (!fs.existsSync(pathAt(before.uri))) throw refusal(`${file} is no longer there`);
    if (before.text !== undefined) refuseReadOnly(root, [before.uri]);
    // An editor may have saved its own part of an Undo already.
    const isMade = after?.uri === before.uri && isOnDisk(after);
    const isEditorsOwn = saved !== undefined && isOnDisk({ uri: before.uri, text: saved });
    if (!isMade && !isEditorsOwn && !isOnDisk(before)) throw refusal(`${file} has been edited in the meantime`);
  }
  if (after && isTaken(pathAt(after.uri), before && pathAt(before.uri)))
    throw refusal(`there is a file ${fileAt(root, after.uri)} already`);
}

function make({ before, after }: FileChange, waysBack: (() => void)[]): void {
  const [from, to] = [before && pathAt(before.uri), after && pathAt(after.uri)];
  if (to && to !== from && isTaken(to, from)) throw new Error(`two files would be ${to}`);
  if (from && to && from !== to) {
    fs.renameSync(from, to);
    waysBack.push(() => fs.renameSync(to, from));
  }
  if (from && !to) {
    const bytes = fs.readFileSync(from);
    fs.rmSync(from);
    waysBack.push(() => fs.writeFileSync(from, bytes));
  }
  if (to && after?.text !== undefined) write(to, after.text, waysBack);
}

/** In place, as an editor saves, so that links, owners and permissions stay. */
function write(path: string, text: string, waysBack: (() => void)[]): void {
  const old = fs.existsSync(path) ? fs.readFileSync(path) : undefined;
  // A write can fail halfway, so its way back comes first.
  waysBack.push(() => {
    if (old && !old.equals(fs.readFileSync(path))) fs.writeFileSync(path, old);
    if (!old && fs.existsSync(path)) fs.rmSync(path);
  });
  fs.writeFileSync(path, (old?.toString().startsWith(BOM) ? BOM : "") + text);
}

/** A folder of templates goes with its last file, and so does one that a change made. One that stays is no harm. */
function removeIfEmpty(root: string, folder: string): void {
  if (!madeFolders.has(folder) && !isInside(join(root, TEMPLATES_FOLDER), folder)) return;
  // It holds other files, unless it is gone already.
  if (faultsOf(() => fs.rmdirSync(folder)).length > 0 && fs.existsSync(folder)) return;
  madeFolders.delete(folder);
  removeIfEmpty(root, dirname(folder));
}

/** Where letter case is ignored, a file's new spelling finds the file itself. */
function isTaken(path: string, own: string | undefined): boolean {
  return fs.existsSync(path) && (own === undefined || fs.realpathSync.native(path) !== fs.realpathSync.native(own));
}

/** The mode counts too, since an administrator may write to anything. */
function isWritable(path: string): boolean {
  const isAllowed = faultsOf(() => fs.accessSync(path, fs.constants.W_OK)).length === 0;
  return isAllowed && (fs.statSync(path).mode & 0o222) !== 0;
}

function faultsOf(step: () => void): string[] {
  try {
    step();
    return [];
  } catch (error) {
    return [messageOf(error)];
  }
}

function pathAt(uri: string): string {
  return URI.parse(uri).fsPath;
}

function refusal(cause: string): UserError {
  return new UserError("file", `Nothing was changed, since ${cause}.`);
}
