import type { ExtensionContext } from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { createClient } from "./client";
import { registerEditing } from "./editing";
import { registerSidebar } from "./sidebar";

let client: LanguageClient | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  client = createClient(context);
  registerEditing(context, client);
  registerSidebar(context, client);
  await client.start();
}

export async function deactivate(): Promise<void> {
  await client?.dispose();
}
