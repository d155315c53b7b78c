import type { ExtensionContext } from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { createClient } from "./client";
import { registerEditing } from "./editing";
import { registerResults } from "./results";
import { registerSidebar } from "./sidebar";
import { registerTesting } from "./testing";

let client: LanguageClient | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  client = createClient(context);
  registerEditing(context, client);
  const testing = registerTesting(context, client);
  registerResults(context, client, testing);
  registerSidebar(context, client, testing);
  await client.start();
}

export async function deactivate(): Promise<void> {
  await client?.dispose();
}
