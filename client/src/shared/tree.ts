import {
  type Disposable,
  EventEmitter,
  type TreeDataProvider,
  type TreeView,
  type TreeViewOptions,
  window,
} from "vscode";
import { messageOf } from "./errors";
import { problemRow, type Row, type Rows } from "./rows";

/**
 * A view of rows. While VS Code redraws a row, the menus of those under it act on nothing, and a refresh follows every
 * pause in typing. So the rows are fetched first, and only those that differ are redrawn.
 */
export class RowTree implements TreeDataProvider<Row>, Disposable {
  readonly view: TreeView<Row>;
  private readonly changes = new EventEmitter<Row | undefined>();
  readonly onDidChangeTreeData = this.changes.event;
  private readonly shown = new Map<Row | undefined, Promise<Row[]>>();
  private refreshes = 0;
  private isOutdated = false;

  constructor(
    id: string,
    private readonly top: () => Rows,
    options: Omit<TreeViewOptions<Row>, "treeDataProvider"> = {},
  ) {
    this.view = window.createTreeView(id, { ...options, treeDataProvider: this });
    this.view.onDidChangeVisibility(() => this.isOutdated && this.refresh());
  }

  refresh(): void {
    this.isOutdated = !this.view.visible;
    if (!this.isOutdated) void this.reconcile(undefined, ++this.refreshes);
  }

  getTreeItem(row: Row): Row {
    return row;
  }

  getChildren(parent?: Row): Promise<Row[]> {
    if (!this.shown.has(parent)) this.shown.set(parent, this.fetch(parent));
    return this.shown.get(parent)!;
  }

  dispose(): void {
    this.view.dispose();
  }

  private async reconcile(parent: Row | undefined, refresh: number): Promise<void> {
    const before = await this.shown.get(parent);
    const fresh = before && (await this.fetch(parent));
    if (!fresh || refresh !== this.refreshes) return;
    const gone = new Map(before.map((row) => [row.id, row]));
    const rows = fresh.map((row) => {
      const known = gone.get(row.id);
      gone.delete(row.id);
      if (!known) return row;
      const looksAlike = known.looks === row.looks;
      Object.assign(known, row);
      if (!looksAlike) this.changes.fire(known);
      return known;
    });
    this.shown.set(parent, Promise.resolve(rows));
    if (rows.length !== before.length || rows.some((row, index) => row !== before[index])) this.changes.fire(parent);
    for (const row of gone.values()) void this.forget(row);
    await Promise.all(rows.map((row) => this.reconcile(row, refresh)));
  }

  private async forget(row: Row): Promise<void> {
    const children = this.shown.get(row);
    this.shown.delete(row);
    for (const child of (await children) ?? []) await this.forget(child);
  }

  private async fetch(parent: Row | undefined): Promise<Row[]> {
    let rows: readonly Row[];
    try {
      rows = await (parent ? (parent.children?.() ?? []) : this.top());
    } catch (error) {
      rows = [problemRow(messageOf(error))];
    }
    const counts = new Map<string, number>();
    for (const row of rows) {
      counts.set(row.key, (counts.get(row.key) ?? 0) + 1);
      row.id = `${parent?.id ?? ""}/${encodeURIComponent(row.key)}#${counts.get(row.key)}`;
    }
    return [...rows];
  }
}
