import { type ExtensionContext, workspace } from "vscode";
import { LanguageClient, TransportKind } from "vscode-languageclient/node";

/** The language server's client, not yet started, so that every handler is in place for its first message. */
export function createClient(context: ExtensionContext): LanguageClient {
  const client = new LanguageClient(
    "dqrule",
    { module: context.asAbsolutePath("dist/server.js"), transport: TransportKind.ipc },
    {
      documentSelector: ["file", "untitled", "vscode-notebook-cell"].map((scheme) => ({ scheme, language: "dqrule" })),
      // A function, so that a server that restarts learns of trust granted since.
      initializationOptions: () => ({ trusted: workspace.isTrusted, isExtension: true }),
    },
  );
  context.subscriptions.push(workspace.onDidGrantWorkspaceTrust(() => client.sendNotification("dqrule/trustGranted")));
  return client;
}
