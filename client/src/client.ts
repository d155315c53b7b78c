import { type ExtensionContext, window, workspace } from "vscode";
import { LanguageClient, TransportKind } from "vscode-languageclient/node";
import { withoutPasswords } from "./shared/trace";

/** The language server's client, not yet started, so that every handler is in place for its first message. */
export function createClient(context: ExtensionContext): LanguageClient {
  const outputChannel = window.createOutputChannel("dqrule", { log: true });
  const client = new LanguageClient(
    "dqrule",
    { module: context.asAbsolutePath("dist/server.js"), transport: TransportKind.ipc },
    {
      documentSelector: ["file", "untitled", "vscode-notebook-cell"].map((scheme) => ({ scheme, language: "dqrule" })),
      outputChannel,
      traceOutputChannel: withoutPasswords(outputChannel),
      // A function, so that a server that restarts learns of trust granted since.
      initializationOptions: () => ({ trusted: workspace.isTrusted, isExtension: true }),
    },
  );
  context.subscriptions.push(
    outputChannel,
    workspace.onDidGrantWorkspaceTrust(() => client.sendNotification("dqrule/trustGranted")),
  );
  return client;
}
