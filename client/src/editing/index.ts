import { type ExtensionContext, window, workspace } from "vscode";
import type { LanguageClient, TextDocumentPositionParams } from "vscode-languageclient/node";
import { BUILT_IN_SCHEME, BuiltInTextRequest } from "../../../server/src/protocol/workspace";
import type { Changes } from "../shared/changes";
import { registerAction } from "../shared/commands";
import { linkObject } from "./link";
import { renameAsChange } from "./rename";
import { SQL_SCHEME, SqlDocuments } from "./show-sql";

/** The parts of editing that the language protocol has no place for. */
export function registerEditing(context: ExtensionContext, client: LanguageClient, changes: Changes): void {
  client.middleware.provideRenameEdits = renameAsChange(client, changes);
  const sql = new SqlDocuments(client);
  // A code action passes its place. The palette passes nothing, and the editor's menu the file.
  const placeOf = (given: Partial<TextDocumentPositionParams> | undefined): TextDocumentPositionParams => {
    if (given?.textDocument) return given as TextDocumentPositionParams;
    const editor = window.activeTextEditor;
    if (editor?.document.languageId !== "dqrule") throw new Error("Open a rule file first.");
    return client.code2ProtocolConverter.asTextDocumentPositionParams(editor.document, editor.selection.active);
  };
  context.subscriptions.push(
    workspace.registerTextDocumentContentProvider(BUILT_IN_SCHEME, {
      provideTextDocumentContent: (uri) => client.sendRequest(BuiltInTextRequest, { uri: uri.toString() }),
    }),
    workspace.registerTextDocumentContentProvider(SQL_SCHEME, sql),
    registerAction("showSql", (place?: TextDocumentPositionParams) => sql.show(placeOf(place))),
    registerAction("linkObject", (place?: TextDocumentPositionParams) => linkObject(client, placeOf(place))),
  );
}
