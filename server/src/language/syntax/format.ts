import type { Span } from "../../base/text/location";
import { commonIndent, isBlank, isDeeper, type Line, splitLines } from "./lines";
import type { Block, Setting, SyntaxTree } from "./tree";
import { STEP } from "./write";

/** Writes the parts whose meaning this layer does not know. Each takes one line, and gives one. */
export interface Tidier {
  value(text: string, setting: Setting, path: readonly Block[]): string;
  signature(text: string, block: Block): string;
}

interface Element extends Span {
  readonly kind: "header" | "setting" | "comment";
  readonly depth: number;
  /** As it was written. */
  readonly indent: string;
  /** The blocks that are open after it. */
  readonly path: readonly Block[];
  readonly lines: readonly string[];
}

/**
 * Indents by two spaces a level, with one space after a colon and one blank line before a block. The lines of a value
 * move together and are otherwise left alone. Undefined when the file has a syntax error.
 */
export function format(tree: SyntaxTree, tidier: Tidier): string | undefined {
  if (tree.errors.length > 0) return undefined;
  const lines = splitLines(tree.text);
  const lineOf = (offset: number): number => tree.lines.positionAt(offset).line;
  const linesOf = ({ start, end }: Span): Line[] => lines.slice(lineOf(start), lineOf(end) + 1);
  const entriesOf = (path: readonly Block[]): Element[] => {
    const block = path.at(-1)!;
    const settings = block.settings.map((setting) => settingEntry(setting, path, linesOf(setting.location), tidier));
    const children = block.children.flatMap((child) => entriesOf([...path, child]));
    return [headerEntry(path, lines[lineOf(block.location.start)]!, tidier), ...settings, ...children];
  };
  const elements = tree.blocks.flatMap((block) => entriesOf([block])).sort((a, b) => a.start - b.start);
  const entries = withComments(elements, tree.comments.flatMap(linesOf));

  const hasGap = entries.map((entry, index) => index > 0 && lineOf(entry.start) - lineOf(entries[index - 1]!.end) > 1);
  entries.forEach((entry, index) => {
    if (entries[index - 1]?.kind === "header" && entry.kind === "setting") hasGap[index] = false;
    if (entry.kind !== "header") return;
    // The comments straight above a header are about it, so the blank line goes above them.
    let first = index;
    while (!hasGap[first] && entries[first - 1]?.kind === "comment" && entries[first - 1]!.depth === entry.depth)
      first--;
    const previous = entries[first - 1];
    hasGap[first] = previous !== undefined && (previous.kind !== "header" || previous.depth >= entry.depth);
  });
  const lineEnd = /\r\n?|\n/.exec(tree.text)?.[0] ?? "\n";
  return entries
    .flatMap((entry, index) => (hasGap[index] ? ["", ...entry.lines] : entry.lines))
    .map((line) => line + lineEnd)
    .join("");
}

function headerEntry(path: readonly Block[], line: Line, tidier: Tidier): Element {
  const block = path.at(-1)!;
  const { kind, name, keyword, signature } = block;
  const depth = path.length - 1;
  const rest = line.content.slice((name ?? keyword).end - line.start);
  const gap = /^\s/.test(rest) && !signature.text.startsWith("(") ? " " : "";
  const text = name ? `${kind} ${name.text}${gap}${tidier.signature(signature.text, block)}` : kind + rest;
  return { ...line, kind: "header", depth, path, lines: [STEP.repeat(depth) + text.trimEnd()] };
}

function settingEntry(
  setting: Setting,
  path: readonly Block[],
  [head, ...rest]: readonly Line[],
  tidier: Tidier,
): Element {
  const { key, indent, location } = setting;
  const margin = STEP.repeat(path.length);
  const isInValue = (line: Line): boolean => isBlank(line) || isDeeper(line.indent, indent);
  const common = commonIndent(rest.filter(isInValue));

  const first = head!.content.slice(head!.content.indexOf(":") + 1).trimStart();
  const opening = `${margin}${key.text.toLowerCase()}:`;
  const value = rest.length === 0 ? tidier.value(first.trimEnd(), setting, path) : first;
  const lines = rest.map((line, index) => {
    if (!isInValue(line)) return margin + line.content.trimEnd();
    // White space inside a value may be inside a string, so only that at its very end goes.
    const text = line.indent.slice(common.length) + (index === rest.length - 1 ? line.content.trimEnd() : line.content);
    return text === "" ? "" : margin + STEP + text;
  });
  const written = [value ? `${opening} ${value}` : opening, ...lines];
  return { ...location, kind: "setting", depth: path.length, indent, path, lines: written };
}

/** A comment lines up with what follows it, unless it is deeper and so ends the block before. */
function withComments(elements: readonly Element[], comments: readonly Line[]): Element[] {
  const entries = [...elements];
  let next = 0;
  for (const { indent, content, start, end } of comments.toSorted((a, b) => a.start - b.start)) {
    while (next < elements.length && elements[next]!.start < start) next++;
    const [previous, following] = [elements[next - 1], elements[next]];
    if (previous && previous.end > start) continue;
    const path = previous?.path ?? [];
    const enclosing = isDeeper(indent, following?.indent ?? "")
      ? path.filter((block) => isDeeper(indent, block.indent))
      : [];
    const depth = Math.max(following?.depth ?? 0, enclosing.length);
    entries.push({ kind: "comment", depth, indent, path, start, end, lines: [STEP.repeat(depth) + content.trimEnd()] });
  }
  return entries.sort((a, b) => a.start - b.start);
}
