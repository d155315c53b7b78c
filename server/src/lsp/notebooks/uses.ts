import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { glob } from "tinyglobby";
import type * as lsp from "vscode-languageserver";
import { URI } from "vscode-uri";
import { mentionsOf } from "../../ide/navigation";
import type { Project, Template } from "../../model/types";
import { groupBy } from "../../text/groups";
import { type Location, type TextEdit, UserError } from "../../text/location";
import { messageOf } from "../../text/prose";
import { editingOf } from "../editing/context";
import type { OpenProject } from "../open-project";
import type { ProjectView } from "../project-view";
import type { Workspace } from "../workspace";
import { SavedNotebook } from "./saved";

/** Everywhere that a project's names can be used: its own files, and the cells of its notebooks, open or not. */
export class NameUsers {
  private constructor(
    private readonly project: OpenProject,
    private readonly others: readonly ProjectView[],
    /** Why a notebook that may hold a use could not be read. */
    readonly faults: readonly string[],
  ) {}

  static async of(workspace: Workspace, project: OpenProject): Promise<NameUsers> {
    const saved = await savedNotebooks(workspace, project);
    const faults = saved.flatMap((each) => ("fault" in each ? each.fault : []));
    const opened = new Set([...workspace.notebooks.keys()].map((uri) => URI.parse(uri).fsPath));
    const closed = saved.flatMap((each) => {
      if ("fault" in each || opened.has(join(project.root, each.path))) return [];
      try {
        return new SavedNotebook(project, each.path, each.json);
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        faults.push(error.message);
        return [];
      }
    });
    // A notebook's last cell sees all the others.
    const inner = new Set([...workspace.notebooks.values()].flatMap((cells) => cells.slice(0, -1)));
    const detached = workspace.documents
      .keys()
      .flatMap((uri) => (inner.has(uri) ? [] : (workspace.documentAt(uri) ?? [])))
      .filter((document) => document.project === project && document.view !== project);
    return new NameUsers(project, [...detached.map(({ view }) => view), ...closed], faults);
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

/** The sidebar changes rule files alone, so it must not rename a template that a cell uses. */
export async function refuseIfInNotebooks(
  workspace: Workspace,
  project: OpenProject,
  template: Template,
): Promise<void> {
  const { models } = await NameUsers.of(workspace, project);
  const { file } = template.location;
  const tree = project.model.files.get(file)?.tree;
  if (!tree) return;
  const { context } = editingOf({ project, view: project, file, tree });
  const uses = mentionsOf(context, { kind: "template", name: template.name }, models);
  const outside = uses.find(({ location }) => !project.model.files.has(location.file));
  if (outside) {
    throw new UserError(
      `Nothing was changed, since ${outside.location.file} uses ${template.name}. Open the template and use Rename Symbol (F2) on its name, which also changes notebooks.`,
    );
  }
}

type Saved = { readonly path: string; readonly json: string } | { readonly fault: string };

async function savedNotebooks(workspace: Workspace, project: OpenProject): Promise<Saved[]> {
  if (project.isLoose) return [];
  const paths = await glob("**/*.ipynb", { cwd: project.root, ignore: ["**/node_modules/**"] });
  const found: Saved[] = [];
  for (const path of paths.sort()) {
    if (workspace.projectHolding(join(project.root, path)) !== project) continue;
    try {
      const json = await readFile(join(project.root, path), "utf8");
      if (json.includes('"dqrule"')) found.push({ path, json });
    } catch (error) {
      found.push({ fault: `${path} cannot be read: ${messageOf(error)}` });
    }
  }
  return found;
}
