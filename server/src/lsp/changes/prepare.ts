import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Location } from "vscode-languageserver";
import { UserError } from "../../base/errors";
import { groupBy } from "../../base/text/groups";
import { LineIndex } from "../../base/text/lines";
import type { TextEdit } from "../../base/text/location";
import { type Change, editedText, isRuleFile, pathAfter, textOf } from "../../ide/edits/change";
import type { FileChange, PreparedChange } from "../../protocol/changes";
import type { OpenProject } from "../open-project";

/** What each file of a change is before it and after it. It never writes over a file that the project cannot see. */
export function prepare(project: OpenProject, change: Change): PreparedChange {
  const { moves = [], deletions = [], rewrites = [], shown } = change;
  const edits = groupBy(change.edits, ({ location }) => location.file);
  const uriAfter = (file: string): string => project.uriOf(pathAfter(change, file));
  const replaced = (file: string, before: string | undefined, after: string): FileChange => ({
    before: before === undefined ? undefined : { uri: project.uriOf(file), text: before },
    after: { uri: uriAfter(file), text: after },
  });
  const rewritten = new Set([...edits.keys(), ...rewrites.map(({ file }) => file)]);
  const files: FileChange[] = [
    ...[...edits].map(([file, inFile]) => {
      const text = editableText(project, file);
      const withLineEnds = inFile.map((edit) => ({ ...edit, text: project.newTextOf(edit) }));
      return replaced(file, text, editedText(text ?? "", withLineEnds));
    }),
    ...rewrites.map(({ file, before, after }) => replaced(file, before, after)),
    ...moves
      .filter(({ from }) => !rewritten.has(from))
      .map(({ from }) => ({ before: { uri: project.uriOf(from) }, after: { uri: uriAfter(from) } })),
    ...deletions.map((file) => {
      const text = isRuleFile(file) ? textOf(project.model, file) : readFileSync(join(project.root, file), "utf8");
      return { before: { uri: project.uriOf(file), text } };
    }),
  ];
  return { root: project.uri, files, shown: shown && placeAfter(project, change, shown) };
}

/** Undefined for a file that is to be created. */
function editableText(project: OpenProject, file: string): string | undefined {
  const content = project.edited.disk.get(file);
  if (typeof content === "object" && !project.edited.unsaved.has(file))
    throw new UserError("file", `${file}: ${content.unreadable}`);
  if (project.model.files.has(file)) return textOf(project.model, file);
  if (existsSync(join(project.root, file))) throw new UserError("conflict", `There is a file ${file} already.`);
  return undefined;
}

function placeAfter(project: OpenProject, change: Change, shown: TextEdit): Location {
  const { file, start } = shown.location;
  const earlier = change.edits.filter(({ location }) => location.file === file && location.start < start);
  const blank = shown.text.slice(0, shown.text.length - shown.text.trimStart().length);
  const upTo = editedText(textOf(project.model, file).slice(0, start), earlier) + blank;
  const position = new LineIndex(upTo).positionAt(upTo.length);
  return { uri: project.uriOf(pathAfter(change, file)), range: { start: position, end: position } };
}
