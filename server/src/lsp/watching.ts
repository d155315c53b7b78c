import { statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { type Connection, DidChangeWatchedFilesNotification, FileChangeType } from "vscode-languageserver";
import { URI } from "vscode-uri";
import { isIgnoredFolder, projectPath } from "../project/disk/files";
import { PROJECT_FILE } from "../project/shared";
import type { OpenProject } from "./open-project";
import { isInside, isLeftOut, readsAnyOf } from "../workspace/roots";
import type { Workspace } from "./editor";

const DATA_DELAY_MS = 1_000;

/** Follows the disk through the editor's watcher. An editor that has none is caught up at each open and save. */
export function followDisk(connection: Connection, workspace: Workspace, editorWatches: boolean): void {
  if (!editorWatches) {
    const catchUp = (): void => {
      for (const project of workspace.projects) project.edited.reloadEnvironment();
      workspace.rescan();
    };
    workspace.documents.onDidOpen(catchUp);
    workspace.documents.onDidSave(() => {
      catchUp();
      for (const project of workspace.projects) project.catalogs.refresh();
    });
    return;
  }
  // A project can reach above the folders that the editor watches.
  workspace.documents.onDidSave(({ document }) => {
    const saved = workspace.documentAt(document.uri);
    if (!saved || saved.view !== saved.project) return;
    saved.project.edited.reread(saved.file);
    workspace.changed(saved.project);
  });
  const followData = dataFollower(workspace);
  // Everything, since a folder that is moved reports itself and not its files.
  void connection.client.register(DidChangeWatchedFilesNotification.type, { watchers: [{ globPattern: "**/*" }] });
  connection.onDidChangeWatchedFiles(({ changes }) => {
    const touched = new Set<OpenProject>();
    let isReshaped = false;
    for (const { uri, type } of changes) {
      const path = URI.parse(uri).fsPath;
      followData(path);
      const project = workspace.projectHolding(path);
      if (!project || isLeftOut(project.root, path)) continue;
      const name = basename(path);
      if (type !== FileChangeType.Changed && movesFiles(workspace, project, path, type)) isReshaped = true;
      else if (name.endsWith(".dqrule")) {
        project.edited.reread(projectPath(project.root, path));
        touched.add(project);
      } else if (/^\.env($|\.)/.test(name) && dirname(path) === project.root) {
        project.edited.reloadEnvironment();
        touched.add(project);
      } else if (name.endsWith(".py")) touched.add(project);
    }
    if (isReshaped) workspace.rescan();
    else for (const project of touched) workspace.changed(project);
  });
}

/** Has the catalogs of data files read again when they change, but not at each write of a busy database. */
function dataFollower(workspace: Workspace): (path: string) => void {
  const changed = new Set<string>();
  const refresh = (): void => {
    const paths = [...changed];
    changed.clear();
    for (const { catalogs, root } of workspace.projects) catalogs.refresh((owner) => readsAnyOf(owner, root, paths));
  };
  return (path) => {
    if (changed.size === 0) setTimeout(refresh, DATA_DELAY_MS);
    changed.add(path);
  };
}

/** Whether a path that came or went can change which rule files there are, beyond itself, or whose they are. */
function movesFiles(workspace: Workspace, project: OpenProject, path: string, type: FileChangeType): boolean {
  if (basename(path) === PROJECT_FILE) return true;
  if (type === FileChangeType.Created) {
    return !isIgnoredFolder(basename(path)) && statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;
  }
  const prefix = `${projectPath(project.root, path)}/`;
  return (
    workspace.projects.some(({ root }) => isInside(path, root)) ||
    [...project.edited.disk.keys()].some((file) => file.startsWith(prefix))
  );
}
