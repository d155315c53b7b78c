import type { Location, TextEdit } from "../../base/text/location";
import type { Project } from "../../language/model/types";
import type { Block, SyntaxTree } from "../../language/syntax/tree";
import { type BlockDraft, indented, STEP, writeBlock } from "../../language/syntax/write";
import { textOf } from "./change";

/** Leaves out the settings of a form's fields that were left empty. */
function filled(draft: BlockDraft): BlockDraft {
  const settings = draft.settings.filter(([, value]) => value && value.trim() !== "");
  return { ...draft, settings, children: draft.children?.map(filled) };
}

/** As the file indents its own blocks. */
function writeBlocks(tree: SyntaxTree | undefined, drafts: readonly BlockDraft[]): string {
  return drafts.map((draft) => writeBlock(filled(draft), stepOf(tree))).join("\n\n");
}

/** The indent that a file adds for each level. */
function stepOf(tree: SyntaxTree | undefined): string {
  const block = tree?.blocks.find(({ settings, children }) => settings.length + children.length > 0);
  return block ? (block.settings[0] ?? block.children[0])!.indent.slice(block.indent.length) : STEP;
}

export function insertion(file: string, at: number, text: string): TextEdit {
  return { location: { file, start: at, end: at }, text };
}

/** Puts lines at the end of a file, which need not exist, after one blank line. */
export function appendLines(project: Project, file: string, lines: string): TextEdit {
  const text = textOf(project, file);
  const lineEnds = text.slice(text.trimEnd().length).split("\n").length - 1;
  const gap = Array<string>(text.trim() === "" ? 0 : Math.max(0, 2 - lineEnds)).fill("");
  // Spaces left on the last line would indent the header.
  const start =
    text.trim() === "" ? 0 : /[ \t]$/.test(text) ? text.replace(/(?<![ \t])[ \t]+$/, "").length : text.length;
  return { location: { file, start, end: text.length }, text: [...gap, lines, ""].join("\n") };
}

export function appendBlocks(project: Project, file: string, drafts: readonly BlockDraft[]): TextEdit {
  return appendLines(project, file, writeBlocks(project.files.get(file)?.tree, drafts));
}

export function memberNames(parent: Block | undefined): Set<string | undefined> {
  return new Set(parent?.children.map(({ name }) => name?.text));
}

/** Adds blocks inside a dataset, after one of its members or else at its end. */
export function appendMembers(
  tree: SyntaxTree,
  parent: Block,
  drafts: readonly BlockDraft[],
  after = parent,
): TextEdit {
  // Anything deeper than what it follows would become part of that.
  const above = [...parent.settings, ...parent.children].filter(({ location }) => location.end <= after.location.end);
  const indent = above.sort((a, b) => a.location.end - b.location.end).at(-1)?.indent ?? parent.indent + stepOf(tree);
  return insertion(tree.file, after.location.end, `\n\n${indented(writeBlocks(tree, drafts), indent)}`);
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
