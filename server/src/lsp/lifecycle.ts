import { URI } from "vscode-uri";
import { type InitializationOptions, TrustGrantedNotification } from "../protocol/workspace";
import { CAPABILITIES } from "./capabilities";
import type { Editor } from "./editor";
import { followDisk } from "./watching";

/** Answers the handshake, and follows the editor's folders, documents and trust. */
export function serve(editor: Editor): void {
  const { connection } = editor;
  connection.onInitialize((params) => {
    const options = (params.initializationOptions ?? {}) as InitializationOptions;
    editor.client = { ...options, capabilities: params.capabilities };
    if (options.trusted !== false) editor.grantTrust();
    editor.folders = pathsOf(params.workspaceFolders ?? (params.rootUri ? [{ uri: params.rootUri }] : []));
    editor.rescan();
    return { capabilities: CAPABILITIES, serverInfo: { name: "dqrule" } };
  });
  connection.onInitialized(() => {
    const offered = editor.client.capabilities.workspace;
    followDisk(editor, offered?.didChangeWatchedFiles?.dynamicRegistration === true);
    if (!offered?.workspaceFolders) return;
    connection.workspace.onDidChangeWorkspaceFolders(({ added, removed }) => {
      const gone = pathsOf(removed);
      editor.folders = [...editor.folders.filter((folder) => !gone.includes(folder)), ...pathsOf(added)];
      editor.rescan();
    });
  });
  connection.onNotification(TrustGrantedNotification, () => editor.grantTrust());
  connection.onShutdown(async () => {
    await Promise.all(editor.projects.map((project) => project.close()));
  });
  editor.documents.listen(connection);
  connection.listen();
}

function pathsOf(folders: readonly { uri: string }[]): string[] {
  return folders.flatMap(({ uri }) => (uri.startsWith("file:") ? [URI.parse(uri).fsPath] : []));
}
