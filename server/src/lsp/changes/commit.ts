import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { URI } from "vscode-uri";
import { UserError } from "../../base/errors";
import { messageOf } from "../../base/text/prose";
import { TEMPLATES_FOLDER } from "../../ide/edits/paths";
import { projectPath } from "../../project/disk/files";
import { type FileChange, type FileState, isSameText } from "../../protocol/changes";
import { isInside } from "../../workspace/roots";

interface Rooted {
  readonly root: string;
}

const BOM = "\uFEFF";

export function fileAt({ root }: Rooted, uri: string): string {
  return projectPath(root, pathAt(uri));
}

/** Makes every change or none. It never waits, so no other request sees the files half changed. */
export function commit(project: Rooted, changes: readonly FileChange[]): void {
  for (const change of changes) check(project, change);
  const waysBack: (() => void)[] = [];
  try {
    for (const change of changes) make(change, waysBack);
  } catch (error) {
    const stuck = waysBack.reverse().flatMap(faultsOf);
    if (stuck.length === 0) throw refusal(`a file could not be written (${messageOf(error)})`);
    throw new UserError(`The change failed (${messageOf(error)}), and so did taking it back (${stuck.join("; ")}).`);
  }
  for (const { before } of changes) if (before) removeIfEmpty(project, dirname(pathAt(before.uri)));
}

/** For an edit that the editor saves itself, one file at a time. What is not a file on disk is passed over. */
export function refuseReadOnly(project: Rooted, uris: readonly string[]): void {
  const locked = uris.find((uri) => fs.existsSync(pathAt(uri)) && !isWritable(pathAt(uri)));
  if (locked) throw refusal(`${fileAt(project, locked)} is read-only`);
}

export function isOnDisk({ uri, text }: FileState): boolean {
  if (!fs.existsSync(pathAt(uri))) return false;
  return text === undefined || isSameText(new TextDecoder().decode(fs.readFileSync(pathAt(uri))), text);
}

function check(project: Rooted, { before, after, saved }: FileChange): void {
  if (before) {
    const file = fileAt(project, before.uri);
    if (!fs.existsSync(pathAt(before.uri))) throw refusal(`${file} is no longer there`);
    if (before.text !== undefined) refuseReadOnly(project, [before.uri]);
    // An editor may have saved its own part of an Undo already.
    const isMade = after?.uri === before.uri && isOnDisk(after);
    const isEditorsOwn = saved !== undefined && isOnDisk({ uri: before.uri, text: saved });
    if (!isMade && !isEditorsOwn && !isOnDisk(before)) throw refusal(`${file} has been edited in the meantime`);
  }
  if (after && isTaken(pathAt(after.uri), before && pathAt(before.uri)))
    throw refusal(`there is a file ${fileAt(project, after.uri)} already`);
}

function make({ before, after }: FileChange, waysBack: (() => void)[]): void {
  const [from, to] = [before && pathAt(before.uri), after && pathAt(after.uri)];
  if (to && to !== from) {
    if (isTaken(to, from)) throw new Error(`two files would be ${to}`);
    makeFolder(dirname(to), waysBack);
  }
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

function makeFolder(folder: string, waysBack: (() => void)[]): void {
  if (fs.existsSync(folder) && fs.statSync(folder).isDirectory()) return;
  makeFolder(dirname(folder), waysBack);
  fs.mkdirSync(folder);
  waysBack.push(() => fs.rmdirSync(folder));
}

/** A folder of templates goes with its last file. One that stays is no harm. */
function removeIfEmpty(project: Rooted, folder: string): void {
  if (!isInside(join(project.root, TEMPLATES_FOLDER), folder)) return;
  if (faultsOf(() => fs.rmdirSync(folder)).length === 0) removeIfEmpty(project, dirname(folder));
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
  return new UserError(`Nothing was changed, since ${cause}.`);
}
