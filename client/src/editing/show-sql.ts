import { EventEmitter, type TextDocumentContentProvider, Uri, ViewColumn, window } from "vscode";
import type { LanguageClient, TextDocumentPositionParams } from "vscode-languageclient/node";
import { ShowSqlRequest } from "../../../server/src/protocol/editing";

export const SQL_SCHEME = "dqrule-sql";

/** Shows a rule's SQL beside it, read-only, so that closing it asks nothing. */
export class SqlDocuments implements TextDocumentContentProvider {
  private readonly texts = new Map<string, string>();
  private readonly changes = new EventEmitter<Uri>();
  readonly onDidChange = this.changes.event;

  constructor(private readonly client: LanguageClient) {}

  provideTextDocumentContent(uri: Uri): string {
    return this.texts.get(uri.path) ?? "-- Choose Show SQL on the rule again.\n";
  }

  async show(place: TextDocumentPositionParams): Promise<void> {
    const { title, sql } = await this.client.sendRequest(ShowSqlRequest, place);
    const uri = Uri.from({ scheme: SQL_SCHEME, path: `/${title}.sql` });
    this.texts.set(uri.path, sql);
    this.changes.fire(uri);
    await window.showTextDocument(uri, { viewColumn: ViewColumn.Beside, preserveFocus: true, preview: true });
  }
}
