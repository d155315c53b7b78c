import { Uri, window } from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { type ProjectEntry, ProjectsRequest } from "../../../server/src/protocol/rules";
import { Row } from "./rows";

export function listProjects(client: LanguageClient): Promise<ProjectEntry[]> {
  return client.sendRequest(ProjectsRequest, {});
}

/** A view's top rows. They get a level for the project only when there are several. */
export async function rowsByProject(client: LanguageClient, rowsOf: (root: string) => Promise<Row[]>): Promise<Row[]> {
  const projects = await listProjects(client);
  if (projects.length < 2) return projects[0] ? rowsOf(projects[0].root) : [];
  return projects.map(
    ({ root, name }) => new Row(name, { key: root, icon: "root-folder", isOpen: true, children: () => rowsOf(root) }),
  );
}

/** The root of the only project, else of the one that the user picks. */
export async function chooseProject(client: LanguageClient): Promise<string | undefined> {
  const projects = await listProjects(client);
  if (projects.length === 0) throw new Error("Open a folder first.");
  if (projects.length === 1) return projects[0]!.root;
  const choices = projects.map(({ root, name }) => ({ label: name, description: Uri.parse(root).fsPath, root }));
  return (await window.showQuickPick(choices, { title: "Project" }))?.root;
}
