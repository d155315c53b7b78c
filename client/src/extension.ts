import type { ExtensionContext } from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { createClient } from "./client";
import { registerEditing } from "./editing";
import { registerResults } from "./results";
import { Changes } from "./shared/changes";
import { registerSidebar } from "./sidebar";
import { registerTesting } from "./testing";

let client: LanguageClient | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  client = createClient(context);
  const changes = new Changes(client);
  context.subscriptions.push(changes);
  registerEditing(context, client, changes);
  const testing = registerTesting(context, client);
  registerResults(context, client, testing);
  registerSidebar(context, client, testing, changes);
  await client.start();
}

export async function deactivate(): Promise<void> {
  await client?.dispose();
}
