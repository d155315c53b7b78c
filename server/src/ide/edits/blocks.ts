import type { Project } from "../../language/model/types";
import type { Block, SyntaxTree } from "../../language/syntax/tree";
import type { Location, TextEdit } from "../../base/text/location";
import { textOf } from "./change";

/** A setting with no value is left out. */
export type SettingDraft = readonly [key: string, value: string | false | undefined];

export interface BlockDraft {
  /** One line above it, with its `#`. */
  readonly comment?: string;
  readonly header: string;
  readonly settings: readonly SettingDraft[];
  readonly children?: readonly BlockDraft[];
}

/** Every line of a value goes deeper than its key, so that none can be read as a setting or a block. */
function settingLines([key, value]: SettingDraft, step = "  "): string[] {
  if (!value || value.trim() === "") return [];
  const lines = value
    .replace(/^\s*\n/, "")
    .trimEnd()
    .split(/\r\n?|\n/);
  return lines.length === 1 ? [`${key}: ${value.trim()}`] : [`${key}:`, ...indented(lines, step)];
}

function blockLines({ comment, header, settings, children = [] }: BlockDraft, step = "  "): string[] {
  const own = settings.flatMap((setting) => settingLines(setting, step));
  const below = children.flatMap((child, index) => [
    ...(index > 0 || own.length > 0 ? [""] : []),
    ...blockLines(child, step),
  ]);
  return [...(comment ? [comment] : []), header, ...indented([...own, ...below], step)];
}

function indented(lines: readonly string[], indent: string): string[] {
  return lines.map((line) => (line === "" ? "" : indent + line));
}

/** The indent that a file adds for each level. */
function stepOf(tree: SyntaxTree | undefined): string {
  const block = tree?.blocks.find(({ settings, children }) => settings.length + children.length > 0);
  return block ? (block.settings[0] ?? block.children[0])!.indent.slice(block.indent.length) : "  ";
}

export function insertion(file: string, at: number, text: string): TextEdit {
  return { location: { file, start: at, end: at }, text };
}

/** Puts lines at the end of a file, which need not exist, after one blank line. */
export function appendLines(project: Project, file: string, lines: readonly string[]): TextEdit {
  const text = textOf(project, file);
  const lineEnds = text.slice(text.trimEnd().length).split("\n").length - 1;
  const gap = Array<string>(text.trim() === "" ? 0 : Math.max(0, 2 - lineEnds)).fill("");
  // Spaces left on the last line would indent the header.
  const start =
    text.trim() === "" ? 0 : /[ \t]$/.test(text) ? text.replace(/(?<![ \t])[ \t]+$/, "").length : text.length;
  return { location: { file, start, end: text.length }, text: [...gap, ...lines, ""].join("\n") };
}

export function appendBlocks(project: Project, file: string, drafts: readonly BlockDraft[]): TextEdit {
  const step = stepOf(project.files.get(file)?.tree);
  return appendLines(project, file, drafts.flatMap((draft) => ["", ...blockLines(draft, step)]).slice(1));
}

/** Adds blocks inside a dataset, after one of its members or else at its end. */
export function appendMembers(
  tree: SyntaxTree,
  parent: Block,
  drafts: readonly BlockDraft[],
  after = parent,
): TextEdit {
  const step = stepOf(tree);
  // Anything deeper than what it follows would become part of that.
  const above = [...parent.settings, ...parent.children].filter(({ location }) => location.end <= after.location.end);
  const indent = above.sort((a, b) => a.location.end - b.location.end).at(-1)?.indent ?? parent.indent + step;
  const lines = indented(
    drafts.flatMap((draft) => ["", ...blockLines(draft, step)]),
    indent,
  );
  return insertion(tree.file, after.location.end, ["", ...lines].join("\n"));
}

/** A top-level block's whole lines, with the comment lines right above it. */
export function extentOf({ text, comments }: SyntaxTree, block: Block): Location {
  let start = block.location.start - block.indent.length;
  for (const comment of comments.filter(({ end }) => end < start).reverse()) {
    const isAtMargin = comment.start === 0 || text[comment.start - 1] === "\n";
    if (!isAtMargin || !/^\r?\n$/.test(text.slice(comment.end, start))) break;
    start = comment.start;
  }
  return { ...block.location, start };
}

/** Takes out whole lines, with the blank ones on one side of them. */
export function removal(tree: SyntaxTree, lines: Location): TextEdit {
  const { text } = tree;
  const end = lines.end + /^(?:[ \t]*(?:\r?\n|$))*/.exec(text.slice(lines.end))![0].length;
  const before = text.slice(0, lines.start).trimEnd();
  const isLast = end === text.length && before !== "";
  return { location: { ...lines, start: isLast ? before.length : lines.start, end }, text: isLast ? "\n" : "" };
}
