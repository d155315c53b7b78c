import { type TextDocument, type Uri, window, workspace, WorkspaceEdit } from "vscode";
import type { LanguageClient, RenameMiddleware } from "vscode-languageclient/node";
import { type PreparedChange, RenameOnDiskRequest } from "../../../server/src/protocol/changes";
import { type Changes, saveFirst } from "../shared/changes";
import { unsavedAmong } from "../shared/editors";
import { showError } from "../shared/messages";

/** VS Code saves the files of a rename one by one. So one that spans files is made as a change, and it gets no edit. */
export function renameAsChange(client: LanguageClient, changes: Changes): RenameMiddleware["provideRenameEdits"] {
  return async (document, position, newName, token, standard) => {
    const edit = await standard(document, position, newName, token);
    const files = new Set(edit?.entries().flatMap(([uri]) => fileOf(uri) ?? []));
    // Away from the cursor it is another extension that asks, and it may only want to look.
    const editor = window.visibleTextEditors.find(
      (each) => each.document === document && each.selection.active.isEqual(position),
    );
    if (files.size < 2 || !editor) return edit;

    const wordAtCursor = (): string | undefined => {
      const range = document.getWordRangeAtPosition(editor.selection.active);
      return range && document.getText(range);
    };
    const word = wordAtCursor();
    // Saving can format the file, and the cursor moves with its word.
    const prepare = (): Promise<PreparedChange> => {
      if (wordAtCursor() !== word) throw new Error("Nothing was renamed, since the cursor has left the name.");
      const place = client.code2ProtocolConverter.asTextDocumentPositionParams(document, editor.selection.active);
      return client.sendRequest(RenameOnDiskRequest, { ...place, newName });
    };
    try {
      await saveFirst(unsavedAmong(files));
      await changes.apply(prepare, `Renamed to ${newName} in ${files.size} files.`);
    } catch (error) {
      // VS Code drops a refusal if the text has changed since it asked.
      showError(error);
    }
    return new WorkspaceEdit();
  };
}

/** The file on disk that holds a document or a cell. */
function fileOf(uri: Uri): string | undefined {
  const isIt = (document: TextDocument): boolean => document.uri.toString() === uri.toString();
  const notebook = workspace.notebookDocuments.find((each) => each.getCells().some(({ document }) => isIt(document)));
  const holder = notebook?.uri ?? uri;
  return holder.scheme === "file" ? holder.toString() : undefined;
}
