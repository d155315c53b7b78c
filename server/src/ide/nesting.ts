import { isBlank, splitLines } from "../syntax/lines";
import { NAME_CHARACTERS } from "../syntax/parse";
import { BLOCK_KINDS, type BlockKind, type SyntaxTree } from "../syntax/tree";
import type { Span, TextEdit } from "../text/location";
import type { BlockPath } from "./context";
import { keyOf, type Place, placeAt } from "./place";

const WHOLE_HEADER = new RegExp(`^(\\w+)[ \\t]+[${NAME_CHARACTERS}]+[ \\t]*$`, "u");

/** The indent at which a block belongs, when it is written under these. */
export function homeIndent([top, member]: BlockPath, kind: BlockKind): string | undefined {
  const isMember = top?.kind === "dataset" && (kind === "rule" || kind === "probe");
  return isMember ? member?.indent : top?.indent;
}

/** Enter keeps the indent of a rule's last line. After a blank line, a header there is meant as the next block. */
export function mayStartBlock(tree: SyntaxTree, { offset, setting, path }: Place): boolean {
  if (!setting) return true;
  const { line } = tree.lines.positionAt(offset);
  const above = tree.text.slice(
    tree.lines.offsetAt({ line: line - 1, character: 0 }),
    tree.lines.offsetAt({ line, character: 0 }),
  );
  return above.trim() === "" && keyOf(path, setting)?.type !== "prose";
}

/** Gives the lines that start with the first one's indent another in its place. */
export function reindent({ file, text }: SyntaxTree, { start, end }: Span, from: string, to: string): TextEdit[] {
  const lineStart = start - from.length;
  return splitLines(text.slice(lineStart, end))
    .filter((line) => !isBlank(line) && line.indent.startsWith(from))
    .map((line) => lineStart + line.start - line.indent.length)
    .map((at) => ({ location: { file, start: at, end: at + from.length }, text: to }));
}

/** Moves a header that is being typed too deep to where it belongs: at the space after its keyword, or at its Enter. */
export function moveOutOnType(tree: SyntaxTree, offset: number): TextEdit[] {
  const { file, text, lines } = tree;
  const cursor = lines.positionAt(offset);
  const lineStart = offset - cursor.character;
  const isNewLine = cursor.line > 0 && text.slice(lineStart, offset).trim() === "";
  const headerLine = lines.offsetAt({ line: isNewLine ? cursor.line - 1 : cursor.line, character: 0 });
  const typed = text.slice(headerLine, isNewLine ? lineStart : offset).replace(/\r?\n$/, "");
  const start = headerLine + typed.search(/\S|$/);
  const [, keyword] = (isNewLine ? WHOLE_HEADER : /^(\w+) $/).exec(typed.trimStart()) ?? [];
  const kind = BLOCK_KINDS.find((each) => each === keyword);
  if (!kind || !/^[ \t]*(\r|\n|$)/.test(text.slice(offset, offset + 200))) return [];

  const place = placeAt(tree, start);
  const around = place.isHeader ? place.path.slice(0, -1) : place.path;
  // In Python, `dataset ` may go on with `=`.
  const mayBeCode = !isNewLine && place.setting?.name === "python";
  const home = mayStartBlock(tree, place) && !mayBeCode ? homeIndent(around, kind) : undefined;
  if (home === undefined || home === place.indent) return [];
  const header = { location: { file, start: headerLine, end: start }, text: home };
  if (!isNewLine) return [header];
  const step = home.includes("\t") ? "\t" : "  ";
  return [header, { location: { file, start: lineStart, end: offset }, text: home + step }];
}
