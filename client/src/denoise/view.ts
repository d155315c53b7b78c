import { EventEmitter, ThemeColor, ThemeIcon, type TreeDataProvider, TreeItem, Uri, workspace } from "vscode";
import { TreeItemCheckboxState, TreeItemCollapsibleState } from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { type DenoiseEntry, DenoiseListRequest, DenoiseLogRequest } from "../../../server/src/protocol/denoise";

/** A block, or one fact about it. */
export type DenoiseRow = DenoiseEntry | TreeItem;

const UNKNOWN = "—";

export class DenoiseView implements TreeDataProvider<DenoiseRow> {
  private readonly changes = new EventEmitter<void>();
  readonly onDidChangeTreeData = this.changes.event;

  constructor(private readonly client: LanguageClient) {}

  refresh(): void {
    this.changes.fire();
  }

  async getChildren(row?: DenoiseRow): Promise<DenoiseRow[]> {
    if (!row) return this.client.sendRequest(DenoiseListRequest);
    return row instanceof TreeItem ? [] : this.factsOf(row);
  }

  getTreeItem(row: DenoiseRow): TreeItem {
    if (row instanceof TreeItem) return row;
    const item = new TreeItem(row.name, TreeItemCollapsibleState.Collapsed);
    item.description = `${row.dates} · ${row.kind}`;
    item.tooltip = row.problem ?? row.reason;
    item.contextValue = "denoise";
    item.checkboxState = {
      state: row.active ? TreeItemCheckboxState.Checked : TreeItemCheckboxState.Unchecked,
      tooltip: row.active ? "Active" : "Switched off",
    };
    if (row.problem) item.iconPath = new ThemeIcon("error", new ThemeColor("errorForeground"));
    return item;
  }

  private async factsOf(entry: DenoiseEntry): Promise<TreeItem[]> {
    const { created, changed, hasUncommittedChanges } = await this.client.sendRequest(DenoiseLogRequest, entry);
    const lastChange = changed && `${timeOf(changed.time)} by ${changed.author}`;
    const facts: Record<string, string | undefined> = {
      Problem: entry.problem,
      Dates: entry.dates,
      Kind: entry.kind,
      Rules: entry.rules.join(", "),
      Types: entry.types.join(", "),
      Reason: entry.reason,
      Creator: created?.author ?? UNKNOWN,
      Created: created ? timeOf(created.time) : UNKNOWN,
      Changed: hasUncommittedChanges ? "not committed yet" : (lastChange ?? UNKNOWN),
      File: workspace.asRelativePath(Uri.parse(entry.uri)),
    };
    return Object.entries(facts)
      .filter(([, text]) => text)
      .map(([name, text]) => Object.assign(new TreeItem(name), { description: text, tooltip: text }));
  }
}

function timeOf(instant: string): string {
  return new Date(instant).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}
