// What has happened to a project between a change and its Undo or Redo.
import { existsSync, readFileSync } from "node:fs";
import { URI } from "vscode-uri";
import { UserError } from "../../base/errors";
import { isRuleFile } from "../../ide/edits/change";
import { declarationOf, ownNameOf, type Target } from "../../ide/mentions/targets";
import { mentionsInFile } from "../../ide/navigation";
import type { Project } from "../../language/model/types";
import { type FileChange, isSameText, type PreparedChange } from "../../protocol/changes";
import { editingOf } from "../editing/context";
import type { Editor } from "../editor";
import { withSources } from "../notebooks/saved";
import { NameUsers } from "../notebooks/uses";
import type { OpenProject } from "../open-project";
import { fileAt } from "./commit";

/** A notebook that has only been run or saved again takes the change in its cells, and keeps the rest. */
export function overSavedNotebook(change: FileChange): FileChange {
  const { before, after } = change;
  if (before?.text === undefined || after?.text === undefined) return change;
  const path = URI.parse(before.uri).fsPath;
  if (!path.endsWith(".ipynb") || !existsSync(path)) return change;
  const saved = new TextDecoder().decode(readFileSync(path));
  const text = isSameText(saved, before.text) ? undefined : withSources(saved, before.text, after.text);
  return text === undefined ? change : { before: { ...before, text: saved }, after: { ...after, text } };
}

/** Undefined when the name stays, or when only its own file or notebook can use it. */
export function renamingOf(model: Project, target: Target, newName: string): PreparedChange["renamed"] {
  const isRepeat = "repeatedAt" in target && target.repeatedAt !== undefined;
  if (isRepeat || !declarationOf(model, target) || ownNameOf(target) === newName) return undefined;
  switch (target.kind) {
    case "parameter":
      return { from: target, to: { ...target, name: newName } };
    case "template":
    case "dataset":
    case "connection":
    case "rule": {
      const { kind, name } = target;
      return { from: { kind, name }, to: { kind, name: [...name.split(".").slice(0, -1), newName].join(".") } };
    }
    default:
      return undefined;
  }
}

/** Throws a `UserError` when a file that a rename leaves alone uses the name that goes, or declares the one that comes. */
export async function checkOtherFiles(
  editor: Editor,
  project: OpenProject,
  { files, renamed }: PreparedChange,
): Promise<void> {
  if (!renamed) return;
  // A file may be too new for a watcher to have told of it.
  project.edited.rescan();
  const users = await NameUsers.onDisk(editor, project);
  users.checkAllAreRead();
  const own = files.flatMap(({ before }) =>
    before ? [[fileAt(project.root, before.uri), before.text ?? ""] as const] : [],
  );
  const isOwn = (file: string): boolean => own.some(([path]) => file === path || file.startsWith(`${path}/`));
  // An editor may have made its own part of an Undo already.
  const texts = new Map(own.filter(([file]) => isRuleFile(file)));
  for (const model of users.models.map((each) => project.edited.overlaid(each, texts))) {
    for (const [file, { tree }] of model.files) {
      if (isOwn(file)) continue;
      const context = { ...editingOf({ project, view: project, file, tree }).context, project: model };
      const found =
        mentionsInFile(context, renamed.from)[0] ??
        mentionsInFile(context, renamed.to).find(({ isDeclaration }) => isDeclaration);
      if (!found) continue;
      const place = `line ${tree.lines.positionAt(found.location.start).line + 1} of ${file}`;
      const deed = found.isDeclaration ? "has taken the name" : "uses";
      throw new UserError("conflict", `Nothing was changed, since ${place} ${deed} ${ownNameOf(found.target)}.`);
    }
  }
}
