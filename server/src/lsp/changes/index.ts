import type { Connection } from "vscode-languageserver";
import { CommitRequest } from "../../protocol/changes";
import { answer } from "../answer";
import type { Workspace } from "../editor";
import { commit, fileAt, isOnDisk } from "./commit";
import { foldersToMake, MadeFolders } from "./folders";
import { checkOtherFiles, overSavedNotebook } from "./since";

export function registerChanges(connection: Connection, workspace: Workspace): void {
  const madeFolders = new MadeFolders();
  answer(connection, CommitRequest, async (change) => {
    const project = workspace.projectAt(change.root);
    await checkOtherFiles(workspace, project, change);
    const files = change.files.map(overSavedNotebook);
    // A refusal may be for a change on disk that no watcher has told of. The other files' editors still count then.
    let changed = files.flatMap(({ before }) => (before && !isOnDisk(before) ? before : []));
    try {
      const folders = foldersToMake(project.root, files);
      commit(project, files);
      madeFolders.follow(files, folders);
      changed = files.flatMap(({ before, after }) => [before ?? [], after ?? []].flat());
      return null;
    } finally {
      for (const { uri } of changed) project.edited.preferDisk(fileAt(project, uri));
      workspace.rescan();
    }
  });
}
