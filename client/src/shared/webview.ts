import { type ExtensionContext, Uri, ViewColumn, type Webview, type WebviewPanel, window } from "vscode";
import { messageOf } from "./errors";
import { showError } from "./messages";
import type { MessageFromPage, MessageToPage, PageApi, PageCall } from "./page-messages";

export interface PageOptions<Api> {
  /** The script is `NAME.page.ts`. It must import `shared/page`, which brings the styles. */
  readonly name: string;
  readonly title: string;
  readonly api: Api;
  readonly column?: ViewColumn;
  readonly preserveFocus?: boolean;
}

/** Opens a page that can load only its own script and styles. Data reaches it through `api`, never as markup. */
export function openPage<Api extends PageApi<Api>>(context: ExtensionContext, options: PageOptions<Api>): WebviewPanel {
  const pages = Uri.joinPath(context.extensionUri, "dist", "pages");
  const panel = window.createWebviewPanel(
    `dqrule.${options.name}`,
    options.title,
    { viewColumn: options.column ?? ViewColumn.Active, preserveFocus: options.preserveFocus },
    { enableScripts: true, enableForms: false, localResourceRoots: [pages], retainContextWhenHidden: true },
  );
  panel.iconPath = Uri.joinPath(context.extensionUri, "client", "media", "icon.svg");
  const { webview } = panel;
  const calls = webview.onDidReceiveMessage(async (message: MessageFromPage) => {
    if ("failure" in message) showError(message.failure);
    else await webview.postMessage(await answer(options.api, message));
  });
  panel.onDidDispose(() => calls.dispose());
  webview.html = shellOf(webview, pages, options.name);
  return panel;
}

/** Tells a page that what it shows is out of date. */
export function refreshPage(panel: WebviewPanel): void {
  void panel.webview.postMessage({ kind: "changed" } satisfies MessageToPage);
}

async function answer<Api extends PageApi<Api>>(api: Api, { id, name, argument }: PageCall): Promise<MessageToPage> {
  try {
    return { kind: "result", id, result: await api[name as keyof Api](argument as never) };
  } catch (error) {
    return { kind: "error", id, message: messageOf(error) };
  }
}

function shellOf(webview: Webview, pages: Uri, name: string): string {
  const address = (ending: string): string => webview.asWebviewUri(Uri.joinPath(pages, name + ending)).toString();
  const nonce = crypto.randomUUID();
  const policy = `default-src 'none'; base-uri 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'`;
  return `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="stylesheet" href="${address(".css")}">
</head>
<body><script nonce="${nonce}" src="${address(".js")}"></script></body>
</html>`;
}
