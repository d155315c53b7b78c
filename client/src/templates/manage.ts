import { window } from "vscode";
import {
  type TemplateAction,
  TemplateActionRequest,
  type TemplateEntry,
  type TemplateSelection,
  TemplatesRequest,
} from "../../../server/src/protocol/templates";
import { counted } from "../shared/outcomes";
import type { Sidebar } from "../shared/sidebar-context";
import type { Folder } from "./tree";

const LISTED_USERS = 20;

/** Changes to the project's templates and their folders. The server works out each edit. */
export class TemplateManager {
  constructor(private readonly sidebar: Sidebar) {}

  async createFolder({ root, folder: parent }: Folder): Promise<void> {
    const name = await window.showInputBox({
      title: `New folder in ${placeOf(parent)}`,
      prompt: "Its name, with / between levels.",
    });
    if (name?.trim()) await this.act(root, { kind: "createFolder", folder: inside(parent, name.trim()) });
  }

  async rename(subject: TemplateEntry | Folder): Promise<string | undefined> {
    const isTemplate = "name" in subject;
    const value = isTemplate ? subject.name : nameOf(subject.folder);
    const prompt = isTemplate ? "Every rule that uses it follows." : "The folder's new name.";
    const to = (await window.showInputBox({ title: `Rename ${value}`, value, prompt }))?.trim();
    if (!to || to === value) return undefined;
    const { root, folder } = subject;
    const wanted: TemplateAction = isTemplate
      ? { kind: "rename", name: value, to }
      : { kind: "moveFolder", folder, to: inside(parentOf(folder), to) };
    await this.act(root, wanted, `Renamed ${value} to ${to}.`);
    return to;
  }

  /** Dragging, for the keyboard. */
  async chooseFolderFor(subjects: readonly (TemplateEntry | Folder)[]): Promise<void> {
    const { root } = subjects[0]!;
    const { folders } = await this.sidebar.client.sendRequest(TemplatesRequest, { root });
    const choices = ["", ...folders].map((folder) => ({ label: placeOf(folder), folder }));
    const chosen = await window.showQuickPick(choices, { title: "Move to folder" });
    if (chosen) await this.move(subjects, { root, folder: chosen.folder });
  }

  async move(subjects: readonly (TemplateEntry | Folder)[], { root, folder }: Folder): Promise<void> {
    if (subjects.some((subject) => subject.root !== root)) throw new Error("Templates move only within their project.");
    const builtIn = subjects.find((subject) => "name" in subject && subject.builtIn) as TemplateEntry | undefined;
    if (builtIn) return this.sidebar.openForm("copy", root, { template: builtIn.name, folder });
    const chosen = split(subjects);
    await this.act(root, { kind: "move", ...chosen, folder }, `Moved ${described(chosen)} to ${placeOf(folder)}.`);
  }

  async delete(subjects: readonly (TemplateEntry | Folder)[]): Promise<void> {
    const { root } = subjects[0]!;
    if (subjects.some((subject) => subject.root !== root)) throw new Error("Delete from one project at a time.");
    const chosen = split(subjects);
    const [action, what] = [{ kind: "delete", ...chosen } as const, described(chosen)];
    const { users } = await this.sidebar.client.sendRequest(TemplateActionRequest, { root, action });
    const more = users.length > LISTED_USERS ? [`and ${counted(users.length - LISTED_USERS, "other")}`] : [];
    const detail = ["It is in use by:", ...users.slice(0, LISTED_USERS), ...more].join("\n");
    const isSure =
      users.length === 0 || (await window.showWarningMessage(`Delete ${what}?`, { modal: true, detail }, "Delete"));
    if (isSure) await this.act(root, action, `Deleted ${what}.`);
  }

  private act(root: string, action: TemplateAction, done?: string): Promise<void> {
    const { changes, client } = this.sidebar;
    return changes.apply(() => client.sendRequest(TemplateActionRequest, { root, action }), done);
  }
}

/** What is inside a chosen folder goes with it. */
function split(subjects: readonly (TemplateEntry | Folder)[]): Required<TemplateSelection> {
  const chosen = subjects.flatMap((subject) => ("name" in subject || subject.folder === "" ? [] : subject.folder));
  const isCovered = (path: string): boolean => chosen.some((folder) => `${path}/`.startsWith(`${folder}/`));
  return {
    names: subjects.flatMap((subject) => ("name" in subject && !isCovered(subject.folder) ? subject.name : [])),
    folders: chosen.filter((folder) => !isCovered(parentOf(folder))),
  };
}

function described({ names, folders }: Required<TemplateSelection>): string {
  const parts = [
    names.length > 1 ? counted(names.length, "template") : names[0],
    folders.length > 1 ? counted(folders.length, "folder") : folders[0] && `the folder ${folders[0]}`,
  ];
  return parts.filter(Boolean).join(" and ");
}

function placeOf(folder: string): string {
  return `templates/${folder}`;
}

function inside(parent: string, name: string): string {
  return parent ? `${parent}/${name}` : name;
}

function parentOf(folder: string): string {
  return folder.split("/").slice(0, -1).join("/");
}

function nameOf(folder: string): string {
  return folder.split("/").at(-1)!;
}
