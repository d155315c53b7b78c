import { StatusBarAlignment, Uri, window } from "vscode";
import { ChooseEnvironmentRequest, type Environments, EnvironmentsRequest } from "../../../server/src/protocol/sources";
import { registerAction } from "../shared/commands";
import { reporting } from "../shared/messages";
import { chooseProject, listProjects } from "../shared/projects";
import { onRulesChanged } from "../shared/rules-changed";
import type { Sidebar } from "../shared/sidebar-context";

const DEFAULT = "default";

/** The status bar shows which `.env.NAME` is in force, for a project that has any. The choice outlasts the window. */
export function showEnvironment({ context, client }: Sidebar): void {
  const item = window.createStatusBarItem("dqrule.environment", StatusBarAlignment.Left);
  Object.assign(item, { name: "dqrule environment", command: "dqrule.chooseEnvironment" });
  const keyOf = (root: string): string => `dqrule.environment ${root}`;
  let choosable: Environments[] = [];

  /** A server that has just started knows nothing of the choice. */
  async function restored(root: string): Promise<Environments> {
    const found = await client.sendRequest(EnvironmentsRequest, { root });
    const name = context.workspaceState.get<string>(keyOf(root));
    if (name === undefined || found.chosen !== undefined || !found.names.includes(name)) return found;
    await client.sendRequest(ChooseEnvironmentRequest, { root, name });
    return { ...found, chosen: name };
  }

  async function update(): Promise<void> {
    const projects = (await listProjects(client)).filter(({ hasFiles }) => hasFiles);
    const all = await Promise.all(projects.map(({ root }) => restored(root)));
    choosable = all.filter(({ names, chosen }) => names.length > 0 || chosen !== undefined);
    item.text = `$(server-environment) ${[...new Set(choosable.map(({ chosen }) => chosen ?? DEFAULT))].join(", ")}`;
    item.tooltip = [
      "The environment of dqrule's connections",
      ...choosable.map(({ root, chosen }) => fileOf(root, chosen)),
    ].join("\n");
    if (choosable.length > 0) item.show();
    else item.hide();
  }

  async function choose(): Promise<void> {
    const root = choosable.length === 1 ? choosable[0]!.root : await chooseProject(client);
    if (!root) return;
    const { names, chosen } = await client.sendRequest(EnvironmentsRequest, { root });
    const choices = [undefined, ...names].map((name) => ({
      label: name ?? DEFAULT,
      description: `${name ? `.env.${name}, then .env` : ".env alone"}${name === chosen ? " · in use" : ""}`,
      name,
    }));
    const picked = await window.showQuickPick(choices, {
      title: "Environment",
      placeHolder: "Each file .env.NAME in the project's root is one",
    });
    if (!picked) return;
    await context.workspaceState.update(keyOf(root), picked.name);
    await client.sendRequest(ChooseEnvironmentRequest, { root, name: picked.name });
    await update();
  }

  context.subscriptions.push(
    item,
    registerAction("chooseEnvironment", choose),
    onRulesChanged(client)(reporting(update)),
  );
}

function fileOf(root: string, name: string | undefined): string {
  return Uri.joinPath(Uri.parse(root), name === undefined ? ".env" : `.env.${name}`).fsPath;
}
