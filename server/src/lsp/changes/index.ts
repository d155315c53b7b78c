import { CommitRequest } from "../../protocol/changes";
import type { Editor } from "../editor";
import { commit, fileAt, isOnDisk } from "./commit";
import { checkOtherFiles, overSavedNotebook } from "./since";

export function registerChanges(editor: Editor): void {
  editor.answerIn(CommitRequest, async (project, change) => {
    await checkOtherFiles(editor, project, change);
    const files = change.files.map(overSavedNotebook);
    // After a refusal, only the files that differ on disk are read again. The others keep their editors' text.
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
