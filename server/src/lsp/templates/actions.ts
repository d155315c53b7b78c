import { glob } from "tinyglobby";
import { type Change, keepingRules } from "../../ide/edits/change";
import { type Chosen, createFolder, deleteChosen, moveFolder, moveInto, templatesIn } from "../../ide/edits/folders";
import { TEMPLATES_FOLDER } from "../../ide/edits/paths";
import { ownTemplateNamed, renameTemplate, treeOf, usersOf } from "../../ide/edits/templates";
import type { PreparedChange } from "../../protocol/changes";
import type { TemplateAction, TemplateSelection } from "../../protocol/templates";
import { prepare, rebuilderOf } from "../changes/prepare";
import { editingOf } from "../editing/context";
import type { OpenProject } from "../open-project";

/** Every file in the project's folders of templates, by its path from the root. */
export function templateFiles({ root }: OpenProject): Promise<string[]> {
  const ignore = ["**/.*/**/*", "**/{node_modules,__pycache__}/**", "**/.DS_Store"];
  return glob(`${TEMPLATES_FOLDER}/**`, { cwd: root, dot: true, ignore, followSymbolicLinks: false });
}

export async function prepareAction(
  project: OpenProject,
  action: TemplateAction,
): Promise<PreparedChange & { users: string[] }> {
  const files = await templateFiles(project);
  // A use in a file that no watcher has told of yet would be left behind.
  project.rescan();
  const { model } = project;
  const chosenBy = ({ names = [], folders = [] }: TemplateSelection): Chosen => ({
    templates: names.map((name) => ownTemplateNamed(model, name)),
    folders,
  });
  const harmless = (change: Change): PreparedChange & { users: string[] } => ({
    ...prepare(project, keepingRules(model, rebuilderOf(project), change)),
    users: [],
  });
  switch (action.kind) {
    case "rename": {
      const template = ownTemplateNamed(model, action.name);
      const tree = treeOf(model, template);
      const { context } = editingOf({ project, view: project, file: tree.file, tree });
      return harmless(renameTemplate(context, template, action.to));
    }
    case "move":
      return harmless(moveInto(model, files, chosenBy(action), action.folder));
    case "createFolder":
      return harmless(createFolder(model, files, action.folder));
    case "moveFolder":
      return harmless(moveFolder(model, files, action.folder, action.to));
    case "delete": {
      const chosen = chosenBy(action);
      const users = usersOf(model, templatesIn(model, chosen));
      return { ...prepare(project, deleteChosen(model, files, chosen)), users };
    }
  }
}
