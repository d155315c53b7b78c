import type { ExtensionContext } from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";

export function registerSidebar(context: ExtensionContext, client: LanguageClient): void {
  void [context, client];
}
