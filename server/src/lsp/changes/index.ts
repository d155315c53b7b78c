import { CommitRequest } from "../../protocol/changes";
import type { Editor } from "../editor";
import { commit, fileAt, isOnDisk } from "./commit";
import { checkOtherFiles, overSavedNotebook } from "./since";

export function registerChanges(editor: Editor): void {
  editor.answerIn(CommitRequest, async (project, change) => {
    await checkOtherFiles(editor, project, change);
    const files = change.files.map(overSavedNotebook);
    // A refusal may be for a change on disk that no watcher has told of. The other files' editors still count then.
    let changed = files.flatMap(({ before }) => (before && !isOnDisk(before) ? before : []));
    try {
      commit(project.root, files);
      changed = files.flatMap(({ before, after }) => [before ?? [], after ?? []].flat());
      return null;
    } finally {
      for (const { uri } of changed) project.edited.preferDisk(fileAt(project.root, uri));
      editor.rescan();
    }
  });
}
