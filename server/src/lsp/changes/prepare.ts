import { existsSync } from "node:fs";
import { join } from "node:path";
import * as lsp from "vscode-languageserver";
import { insertion } from "../../ide/edits/blocks";
import { type Change, editedText, pathAfter, type Rebuild, textOf } from "../../ide/edits/change";
import { TEMPLATES_FOLDER } from "../../ide/edits/paths";
import type { PreparedChange, Undo } from "../../protocol/changes";
import { groupBy } from "../../text/groups";
import { LineIndex } from "../../text/lines";
import { type TextEdit, UserError } from "../../text/location";
import type { OpenProject } from "../open-project";

export function rebuilderOf(project: OpenProject): Rebuild {
  return (texts) => project.modelWith(texts, project.forkBuilder());
}

/** A change as one workspace edit, with the way back. It never writes over a file that the project cannot see. */
export function prepare(project: OpenProject, change: Change): PreparedChange {
  const { moves = [], deletions = [], shown } = change;
  const edits = groupBy(change.edits, ({ location }) => location.file);
  const created = [...edits.keys()].filter((file) => !project.model.files.has(file));
  const renamed = moves.filter(({ from, to }) => from.toLowerCase() !== to.toLowerCase());
  for (const file of [...created, ...renamed.map(({ to }) => to)]) {
    if (existsSync(join(project.root, file))) throw new UserError(`There is a file ${file} already.`);
  }
  for (const file of edits.keys()) {
    const content = project.disk.get(file);
    if (typeof content === "object" && !project.unsaved.has(file))
      throw new UserError(`${file}: ${content.unreadable}`);
  }

  const uriAfter = (file: string): string => project.uriOf(pathAfter(change, file));
  const textEdits = [...edits].flatMap(([file, inFile]) => {
    // A new file that stays empty is not opened for an edit.
    const real = inFile.filter(({ location, text }) => text !== "" || location.end > 0);
    return Object.values(project.editOf(real).changes!).map((replacements) =>
      lsp.TextDocumentEdit.create({ uri: uriAfter(file), version: null }, replacements),
    );
  });
  const documentChanges = [
    ...moves.map(({ from, to }) => lsp.RenameFile.create(project.uriOf(from), project.uriOf(to))),
    ...created.map((file) => lsp.CreateFile.create(project.uriOf(file))),
    ...textEdits,
    ...deletions.map((file) => lsp.DeleteFile.create(project.uriOf(file))),
  ];
  const left = [...moves.map(({ from }) => from), ...deletions];
  return {
    edit: { documentChanges },
    touched: [...new Set([...edits.keys(), ...moves.map(({ from }) => from)])].map((file) => ({
      before: project.uriOf(file),
      after: uriAfter(file),
    })),
    vacated: foldersOf(left).map((folder) => project.uriOf(folder)),
    shown: shown && placeAfter(project, change, shown),
    undo: undoOf(project, change, edits, created),
  };
}

/** Refuses when a file has been edited since, so that no later work is lost. */
export function prepareUndo(project: OpenProject, { change, expected }: Undo): PreparedChange {
  const plain = (text: string): string => text.replaceAll("\r\n", "\n");
  const changed = expected.find(({ file, text }) => plain(textOf(project.model, file)) !== plain(text));
  if (changed) throw new UserError(`${changed.file} has changed since. Use Undo in its editor.`);
  const whole = ({ location: { file }, text }: TextEdit): TextEdit => ({
    location: { file, start: 0, end: textOf(project.model, file).length },
    text,
  });
  return prepare(project, { ...change, edits: change.edits.map(whole) });
}

function undoOf(project: OpenProject, change: Change, edits: ReadonlyMap<string, TextEdit[]>, created: string[]): Undo {
  const { model } = project;
  const restored = [...edits.keys(), ...(change.deletions ?? [])].filter((file) => !created.includes(file));
  const back = {
    edits: restored.map((file) => insertion(pathAfter(change, file), 0, textOf(model, file))),
    moves: change.moves?.map(({ from, to }) => ({ from: to, to: from })),
    deletions: created,
  };
  const expected = [...edits.keys(), ...(change.deletions ?? [])].map((file) => ({
    file: pathAfter(change, file),
    text: edits.has(file) ? editedText(textOf(model, file), edits.get(file)!) : "",
  }));
  return { root: project.uri, change: back, expected };
}

function placeAfter(project: OpenProject, change: Change, shown: TextEdit): lsp.Location {
  const { file, start } = shown.location;
  const earlier = change.edits.filter(({ location }) => location.file === file && location.start < start);
  const upTo = editedText(textOf(project.model, file).slice(0, start), earlier) + /^\s*/.exec(shown.text)![0];
  const position = new LineIndex(upTo).positionAt(upTo.length);
  return { uri: project.uriOf(pathAfter(change, file)), range: { start: position, end: position } };
}

function foldersOf(files: readonly string[]): string[] {
  const parts = files.filter((file) => file.startsWith(`${TEMPLATES_FOLDER}/`)).map((file) => file.split("/"));
  const folders = parts.flatMap((each) => each.slice(1).map((_, depth) => each.slice(0, depth + 1).join("/")));
  return [...new Set(folders)].sort((a, b) => b.length - a.length);
}
