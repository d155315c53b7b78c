import { readFileSync } from "node:fs";
import { join } from "node:path";
import { glob } from "tinyglobby";
import type * as lsp from "vscode-languageserver";
import { URI } from "vscode-uri";
import { UserError } from "../../base/errors";
import { groupBy } from "../../base/text/groups";
import type { Location, TextEdit } from "../../base/text/location";
import { messageOf } from "../../base/text/prose";
import { type Change, editedText, textOf } from "../../ide/edits/change";
import type { Project } from "../../language/model/types";
import type { Editor } from "../editor";
import type { OpenProject } from "../open-project";
import type { ProjectView } from "../project-view";
import { SavedNotebook } from "./saved";

/** Everywhere that a project's names can be used: its own files, and the cells of its notebooks, open or not. */
export class NameUsers {
  private constructor(
    private readonly project: OpenProject,
    private readonly others: readonly ProjectView[],
    private readonly faults: readonly string[],
  ) {}

  static async of(editor: Editor, project: OpenProject): Promise<NameUsers> {
    const { saved, faults } = await savedNotebooks(editor, project);
    const opened = new Set([...editor.notebooks.keys()].map((uri) => URI.parse(uri).fsPath));
    const closed = saved.filter(({ path }) => !opened.has(join(project.root, path)));
    return new NameUsers(project, [...openViews(editor, project), ...closed], faults);
  }

  /** For a change that is written to disk: an open notebook counts as its file, while the two have the same cells. */
  static async onDisk(editor: Editor, project: OpenProject): Promise<NameUsers> {
    const { saved, faults } = await savedNotebooks(editor, project);
    const isSaved = ({ model }: ProjectView): boolean =>
      saved.some((notebook) =>
        [...model.files].every(([file, { tree }]) => notebook.model.files.get(file)?.tree.text === tree.text),
      );
    const unsaved = openViews(editor, project).filter((view) => !isSaved(view));
    return new NameUsers(project, [...unsaved, ...saved], faults);
  }

  /** Throws a `UserError` when a notebook that may hold a use could not be read. */
  checkAllAreRead(): void {
    const [fault] = this.faults;
    if (fault) throw new UserError("conflict", `Nothing was renamed, since a notebook may use the name. ${fault}`);
  }

  /** Turns the edits in cells, and in open files that the project leaves out, into new texts for their files. */
  withRewrites(change: Change): Change {
    const byView = groupBy(change.edits, ({ location }) => this.viewOf(location.file));
    const rewrites = [...byView].flatMap(([view, edits]) => {
      if (view instanceof SavedNotebook) return view.rewrite(edits);
      if (view === this.project) return [];
      const file = edits[0]?.location.file ?? "";
      if (URI.parse(view.uriOf(file)).scheme !== "file")
        throw new UserError("conflict", `Nothing was changed, since ${file} uses the name and is not saved.`);
      const before = textOf(view.model, file);
      return { file, before, after: editedText(before, edits) };
    });
    return { ...change, edits: byView.get(this.project) ?? [], rewrites };
  }

  get models(): Project[] {
    return [this.project, ...this.others].map(({ model }) => model);
  }

  locationOf(location: Location): lsp.Location {
    return this.viewOf(location.file).locationOf(location);
  }

  editOf(edits: readonly TextEdit[]): lsp.WorkspaceEdit {
    const byView = [...groupBy(edits, ({ location }) => this.viewOf(location.file))];
    return {
      changes: Object.fromEntries(byView.flatMap(([view, own]) => Object.entries(view.editOf(own).changes ?? {}))),
    };
  }

  private viewOf(file: string): ProjectView {
    return [this.project, ...this.others].find(({ model }) => model.files.has(file)) ?? this.project;
  }
}

/** Open notebooks, by their last cell, which sees all the others; and the other texts that are no part of the project. */
function openViews(editor: Editor, project: OpenProject): ProjectView[] {
  const inner = new Set([...editor.notebooks.values()].flatMap((cells) => cells.slice(0, -1)));
  return editor.documents
    .keys()
    .flatMap((uri) => (inner.has(uri) ? [] : (editor.documentAt(uri) ?? [])))
    .flatMap((document) => (document.project === project && document.view !== project ? document.view : []));
}

async function savedNotebooks(
  editor: Editor,
  project: OpenProject,
): Promise<{ saved: SavedNotebook[]; faults: string[] }> {
  const paths = project.isLoose ? [] : await glob("**/*.ipynb", { cwd: project.root, ignore: ["**/node_modules/**"] });
  const saved: SavedNotebook[] = [];
  const faults: string[] = [];
  for (const path of paths.sort()) {
    if (editor.projectHolding(join(project.root, path)) !== project) continue;
    try {
      // With no wait, so that every notebook is laid over one model of the project.
      const json = readFileSync(join(project.root, path), "utf8");
      if (json.includes('"dqrule"')) saved.push(new SavedNotebook(project, path, json));
    } catch (error) {
      faults.push(`${path} cannot be read: ${messageOf(error)}`);
    }
  }
  return { saved, faults };
}
