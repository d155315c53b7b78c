import { type Command, ThemeColor, ThemeIcon, TreeItem, TreeItemCollapsibleState } from "vscode";

export type Rows = readonly Row[] | Promise<readonly Row[]>;

export interface RowOptions<Subject> extends Pick<
  TreeItem,
  "description" | "tooltip" | "contextValue" | "command" | "checkboxState"
> {
  /** A codicon's name, and a theme colour for it. */
  readonly icon?: string;
  readonly colour?: string;
  /** For a screen reader. Left out, the label and the description. */
  readonly spoken?: string;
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

  constructor(label: string, options: RowOptions<Subject> = {}) {
    const {
      icon,
      colour,
      subject,
      children,
      isOpen,
      key = label,
      description,
      tooltip,
      contextValue,
      command,
      checkboxState,
      // VS Code would read out the tooltip alone.
      spoken = [label, description].filter((part) => typeof part === "string" && part !== "").join(", "),
    } = options;
    const { None, Expanded, Collapsed } = TreeItemCollapsibleState;
    super(label, children ? (isOpen ? Expanded : Collapsed) : None);
    Object.assign(this, { description, tooltip, contextValue, command, checkboxState });
    this.accessibilityInformation = { label: spoken };
    this.iconPath = icon ? new ThemeIcon(icon, colour ? new ThemeColor(colour) : undefined) : undefined;
    this.subject = subject as Subject;
    this.children = children;
    this.key = key;
  }

  /** All that VS Code keeps a copy of. */
  get looks(): string {
    const { label, description, iconPath, tooltip, contextValue, command, checkboxState, accessibilityInformation } =
      this;
    return JSON.stringify([
      label,
      description,
      iconPath,
      typeof tooltip === "object" ? tooltip.value : tooltip,
      contextValue,
      command,
      checkboxState,
      accessibilityInformation,
    ]);
  }
}

export function action(name: string, ...parameters: unknown[]): Command {
  return { command: `dqrule.${name}`, title: name, arguments: parameters };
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
    ...folders.map(([name, inside]) =>
      folder(name, prefix + name, inside, () => nested(inside, pathOf, leaf, folder, paths, `${prefix}${name}/`)),
    ),
    ...(byName.get("") ?? []).map(leaf),
  ];
}
