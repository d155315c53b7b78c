import { type Connection, type InitializeParams, type ServerCapabilities } from "vscode-languageserver";
import { URI } from "vscode-uri";
import { type InitializationOptions, TrustGrantedNotification } from "../protocol/workspace";
import { followDisk } from "./watching";
import type { Workspace } from "./editor";

/** Answers the handshake, and keeps the workspace in step with the editor's folders, documents and trust. */
export function serve(connection: Connection, workspace: Workspace, capabilities: ServerCapabilities): void {
  let folders: string[] = [];
  connection.onInitialize((params) => {
    const options = (params.initializationOptions ?? {}) as InitializationOptions;
    workspace.client = { ...options, capabilities: params.capabilities };
    if (options.trusted !== false) workspace.grantTrust();
    folders = pathsOf(firstFolders(params));
    workspace.rescan(folders);
    return { capabilities, serverInfo: { name: "dqrule" } };
  });
  connection.onInitialized(() => {
    const editor = workspace.client.capabilities.workspace;
    followDisk(connection, workspace, editor?.didChangeWatchedFiles?.dynamicRegistration === true);
    if (!editor?.workspaceFolders) return;
    connection.workspace.onDidChangeWorkspaceFolders(({ added, removed }) => {
      const gone = pathsOf(removed);
      folders = [...folders.filter((folder) => !gone.includes(folder)), ...pathsOf(added)];
      workspace.rescan(folders);
    });
  });
  connection.onNotification(TrustGrantedNotification, () => workspace.grantTrust());
  connection.onShutdown(async () => {
    await Promise.all(workspace.projects.map((project) => project.close()));
  });
  workspace.documents.listen(connection);
  connection.listen();
}

function firstFolders({ workspaceFolders, rootUri }: InitializeParams): { uri: string }[] {
  return workspaceFolders ?? (rootUri ? [{ uri: rootUri }] : []);
}

function pathsOf(folders: readonly { uri: string }[]): string[] {
  return folders.flatMap(({ uri }) => (uri.startsWith("file:") ? [URI.parse(uri).fsPath] : []));
}
