import type { Connection } from "vscode-languageserver";
import { CommitRequest } from "../../protocol/changes";
import { answer } from "../answer";
import type { Workspace } from "../workspace";
import { commit, fileAt } from "./commit";

export function registerChanges(connection: Connection, workspace: Workspace): void {
  answer(connection, CommitRequest, ({ root, files }) => {
    const project = workspace.projectAt(root);
    try {
      commit(project, files);
      return null;
    } finally {
      // After a refusal too, since its cause may be a change on disk that no watcher has told of.
      const states = files.flatMap(({ before, after }) => [before ?? [], after ?? []].flat());
      for (const { uri } of states) project.preferDisk(fileAt(project, uri));
      workspace.rescan();
    }
  });
}
