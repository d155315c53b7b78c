import { commands, window, workspace } from "vscode";
import type { RuleEntry } from "../../../server/src/protocol/rules";
import { type TemplateEntry, type TemplateRef, TemplatesRequest } from "../../../server/src/protocol/templates";
import { registerAction, registerRowAction, ROW_IS_GONE } from "../shared/commands";
import { reveal } from "../shared/editors";
import { reporting, start } from "../shared/messages";
import { chooseProject, rowsByProject } from "../shared/projects";
import { onRulesChanged } from "../shared/rules-changed";
import type { Sidebar } from "../shared/sidebar-context";
import { Row } from "../shared/rows";
import { RowTree } from "../shared/tree";
import { DetailsPanel } from "./details-panel";
import { TemplateManager } from "./manage";
import { matching } from "./search";
import { dragging, type Folder, type TemplateRow, templateRows } from "./tree";
import { TemplateUse } from "./use";

/** What a command about one template is called with: from a menu, from a click or its page, or from the palette. */
type TemplateArgument = Row<TemplateEntry> | TemplateRef | undefined;

export function registerTemplates(sidebar: Sidebar): void {
  const { context, client, openForm } = sidebar;
  const manager = new TemplateManager(sidebar);
  const use = new TemplateUse(sidebar);
  const details = new DetailsPanel(context, client);
  let search = "";

  const tree = new RowTree(
    "dqrule.templates",
    () =>
      rowsByProject(client, async (root) => {
        const { templates, folders } = await client.sendRequest(TemplatesRequest, { root });
        const rows = templateRows(root, matching(templates, search), folders, search);
        return rows.length > 0 ? rows : [new Row("No template matches.")];
      }),
    {
      canSelectMany: true,
      dragAndDropController: dragging(reporting((dragged, target) => manager.move(dragged, target))),
    },
  );
  const { view } = tree;

  function searchFor(text: string): void {
    search = text.trim();
    view.description = search && `matching "${search}"`;
    start(() => commands.executeCommand("setContext", "dqrule.isSearchingTemplates", search !== ""));
    tree.refresh();
  }

  async function askSearch(): Promise<void> {
    await commands.executeCommand("dqrule.templates.focus");
    const box = Object.assign(window.createInputBox(), {
      title: "Search templates",
      placeholder: "Words of a name or description",
      value: search,
    });
    box.onDidChangeValue(searchFor);
    box.onDidAccept(() => box.hide());
    box.onDidHide(() => box.dispose());
    box.show();
  }

  async function pickTemplate(): Promise<TemplateRef | undefined> {
    const root = await chooseProject(client);
    if (!root) return undefined;
    const { templates } = await client.sendRequest(TemplatesRequest, { root });
    const choices = templates.map(({ name, description }) => ({ label: name, description, root, name }));
    return window.showQuickPick(choices, { title: "Template", matchOnDescription: true });
  }

  const onTemplate = (act: (template: TemplateRef) => unknown) => async (given: TemplateArgument) => {
    const template = given instanceof Row ? given.subject : (given ?? (await pickTemplate()));
    return template && act({ root: template.root, name: template.name });
  };
  /** A key has no row to give, so its binding asks for the selection. */
  const onRows =
    (act: (subjects: (TemplateEntry | Folder)[]) => unknown) =>
    (row?: TemplateRow | "selection", rows?: TemplateRow[]) => {
      if (!row) throw new Error(ROW_IS_GONE);
      const chosen = row === "selection" ? (view.selection as TemplateRow[]) : (rows ?? [row]);
      const subjects = chosen.flatMap((each) => each.subject ?? []);
      const changeable = subjects.filter((subject) => "name" in subject || subject.folder !== "");
      if (changeable.length === 0) throw new Error("Select a template or a folder of this project first.");
      return act(changeable);
    };
  const inFolder = (act: (folder: Folder) => unknown) => async (row?: TemplateRow) => {
    const subject = row?.subject;
    const root = subject?.root ?? (await chooseProject(client));
    return root && act({ root, folder: subject && !("builtIn" in subject && subject.builtIn) ? subject.folder : "" });
  };

  // A folder with no template in it is no rule file, so the server says nothing of it.
  const watcher = workspace.createFileSystemWatcher("**/templates/**", false, true);
  context.subscriptions.push(
    tree,
    use,
    watcher,
    watcher.onDidCreate(() => tree.refresh()),
    watcher.onDidDelete(() => tree.refresh()),
    onRulesChanged(client)(() => {
      tree.refresh();
      details.refresh();
    }),
    registerAction("searchTemplates", askSearch),
    registerAction("clearTemplateSearch", () => searchFor("")),
    registerAction(
      "showTemplate",
      onTemplate((template) => details.show(template)),
    ),
    registerAction(
      "insertRule",
      onTemplate((template) => use.insertRule(template)),
    ),
    registerAction(
      "batchCreate",
      onTemplate((template) => use.batchCreate(template)),
    ),
    registerAction(
      "copyTemplate",
      onTemplate(({ root, name }) => openForm("copy", root, { template: name })),
    ),
    registerRowAction<TemplateEntry>("editTemplate", ({ location }) => reveal(client, location)),
    registerAction("generateTemplate", (row: unknown) =>
      use.generateTemplate(row instanceof Row ? (row.subject as RuleEntry[])[0] : undefined),
    ),
    registerAction(
      "newTemplate",
      inFolder(({ root, folder }) => openForm("template", root, { folder })),
    ),
    registerAction(
      "newTemplateFolder",
      inFolder((folder) => manager.createFolder(folder)),
    ),
    registerAction(
      "moveTemplates",
      onRows((subjects) => manager.chooseFolderFor(subjects)),
    ),
    registerAction(
      "deleteTemplates",
      onRows((subjects) => manager.delete(subjects)),
    ),
    registerAction(
      "renameTemplate",
      onRows(async ([subject]) => {
        const name = await manager.rename(subject!);
        if (name && "name" in subject!) details.follow(subject, name);
      }),
    ),
  );
}
