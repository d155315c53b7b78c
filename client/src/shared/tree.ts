import { type Command, EventEmitter, ThemeColor, ThemeIcon, type TreeDataProvider, TreeItem, TreeItemCollapsibleState } from "vscode";
import { messageOf } from "./errors";

type Rows = readonly Row[] | Promise<readonly Row[]>;

export interface RowOptions<Subject> extends Pick<TreeItem, "description" | "tooltip" | "contextValue" | "command"> {
  /** A codicon's name, and a theme colour for it. */
  readonly icon?: string;
  readonly colour?: string;
  /** What its commands act on. */
  readonly subject?: Subject;
  readonly children?: () => Rows;
  readonly isOpen?: boolean;
  /** Keeps its place among its siblings across refreshes. Left out, the label. */
  readonly key?: string;
}

/** A row of a view. Its menu's commands are called with it. */
export class Row<Subject = unknown> extends TreeItem {
  readonly subject: Subject;
  readonly children: (() => Rows) | undefined;
  readonly key: string;

  constructor(label: string, { icon, colour, subject, children, isOpen, key, ...item }: RowOptions<Subject> = {}) {
    const { None, Expanded, Collapsed } = TreeItemCollapsibleState;
    super(label, children ? (isOpen ? Expanded : Collapsed) : None);
    Object.assign(this, item);
    if (icon) this.iconPath = new ThemeIcon(icon, colour ? new ThemeColor(colour) : undefined);
    this.subject = subject as Subject;
    this.children = children;
    this.key = key ?? label;
  }
}

export function action(name: string, ...parameters: unknown[]): Command {
  return { command: `dqrule.${name}`, title: name, arguments: parameters };
}

export class RowTree implements TreeDataProvider<Row> {
  private readonly changes = new EventEmitter<void>();
  readonly onDidChangeTreeData = this.changes.event;

  constructor(private readonly top: () => Rows) {}

  refresh(): void {
    this.changes.fire();
  }

  getTreeItem(row: Row): TreeItem {
    return row;
  }

  async getChildren(parent?: Row): Promise<Row[]> {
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

export function problemRow(message: string, command?: Command): Row {
  return new Row(message, { icon: "warning", colour: "list.warningForeground", tooltip: message, command });
}

/** Items whose paths have `/` between levels, as folders and then leaves. `paths` may name folders with nothing in them. */
export function nested<Item>(
  items: readonly Item[],
  pathOf: (item: Item) => string,
  leaf: (item: Item) => Row,
  folder: (name: string, path: string, inside: Item[], children: () => Row[]) => Row,
  paths: readonly string[] = [],
  prefix = "",
): Row[] {
  const nameIn = (path: string): string => (path.startsWith(prefix) ? path.slice(prefix.length).split("/")[0]! : "");
  const byName = new Map(paths.map((path): [string, Item[]] => [nameIn(path), []]));
  for (const item of items) {
    const name = nameIn(pathOf(item));
    if (!byName.get(name)?.push(item)) byName.set(name, [item]);
  }
  const folders = [...byName].filter(([name]) => name !== "").sort(([a], [b]) => a.localeCompare(b));
  return [
    ...folders.map(([name, inside]) => folder(name, prefix + name, inside, () => nested(inside, pathOf, leaf, folder, paths, `${prefix}${name}/`))),
    ...(byName.get("") ?? []).map(leaf),
  ];
}
