import { DataTransferItem, MarkdownString, type TreeDragAndDropController } from "vscode";
import type { TemplateEntry } from "../../../server/src/protocol/templates";
import { warn } from "../shared/messages";
import { counted } from "../shared/outcomes";
import { action, nested, Row } from "../shared/rows";

/** One of the project's own folders. The empty path is `templates/` itself. */
export interface Folder {
  readonly root: string;
  readonly folder: string;
}

export type TemplateRow = Row<TemplateEntry | Folder | undefined>;

const MIME = "application/vnd.code.tree.dqrule.templates";

/** The project's own templates, then the built-in ones. A search opens every folder that it leaves. */
export function templateRows(
  root: string,
  templates: readonly TemplateEntry[],
  folders: readonly string[],
  search: string,
): Row[] {
  const section = (label: string, builtIn: boolean): Row[] => {
    const entries = templates.filter((entry) => entry.builtIn === builtIn).sort((a, b) => a.name.localeCompare(b.name));
    if (search && entries.length === 0) return [];
    const own = (folder: string, contextValue: string): object =>
      builtIn ? {} : { contextValue, subject: { root, folder } };
    const folderRow = (name: string, path: string, _: unknown, children: () => Row[]): Row =>
      new Row(name, {
        icon: "folder",
        key: `${name} ${search}`,
        children,
        isOpen: !builtIn || search !== "",
        ...own(path, "folder"),
      });
    const children = (): Row[] =>
      nested(entries, ({ folder }) => folder, templateRow, folderRow, builtIn || search ? [] : folders);
    const icon = builtIn ? "library" : "root-folder";
    return [
      new Row(label, {
        icon,
        key: `${label} ${search}`,
        description: builtIn ? String(entries.length) : undefined,
        isOpen: true,
        children,
        ...own("", "project"),
      }),
    ];
  };
  return [...section("This project", false), ...section("Built in", true)];
}

function templateRow(entry: TemplateEntry): Row {
  const { root, name, description = "", signature, ruleCount, builtIn, problem } = entry;
  return new Row(name, {
    icon: problem ? "error" : "symbol-method",
    colour: problem && "errorForeground",
    description: [ruleCount > 0 && counted(ruleCount, "rule"), description.replace(/\s+/g, " ")]
      .filter(Boolean)
      .join(" · "),
    tooltip: new MarkdownString().appendCodeblock(`template ${signature}`, "dqrule").appendText(problem ?? description),
    contextValue: builtIn ? "builtInTemplate" : "template",
    subject: entry,
    command: action("showTemplate", { root, name }),
  });
}

/** A drop on a template goes to that template's folder. */
export function dragging(
  onDrop: (dragged: readonly (TemplateEntry | Folder)[], target: Folder) => Promise<void>,
): TreeDragAndDropController<Row> {
  return {
    dragMimeTypes: [MIME],
    dropMimeTypes: [MIME],
    handleDrag(rows, transfer) {
      transfer.set(MIME, new DataTransferItem(rows.flatMap((row) => (row as TemplateRow).subject ?? [])));
    },
    async handleDrop(row, transfer) {
      const target = (row as TemplateRow | undefined)?.subject;
      const dragged = transfer.get(MIME)?.value as (TemplateEntry | Folder)[] | undefined;
      if (!dragged?.length) return;
      if (target && !("builtIn" in target && target.builtIn)) await onDrop(dragged, target);
      else warn("Nothing was moved. Drop it on This project, or on a folder there.");
    },
  };
}
