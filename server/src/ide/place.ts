import type { Key } from "../language/model/key";
import { isDeeper } from "../language/syntax/lines";
import type { Block, Setting, SyntaxTree } from "../language/syntax/tree";
import { type KeyPlace, KEYS_IN } from "../project/keys";
import type { BlockPath } from "./context";

/** A value as it stands in the file, indents and all, so that its offsets are the file's less `start`. */
export interface RawValue {
  readonly text: string;
  readonly start: number;
}

/** Where a cursor is, by the indent of its line. That line need not make sense yet. */
export interface Place {
  readonly offset: number;
  readonly path: BlockPath;
  readonly indent: string;
  /** The line from its indent to the cursor. */
  readonly before: string;
  /** The cursor is on the header of the last block in `path`. */
  readonly isHeader: boolean;
  /** The setting whose value the cursor is in. */
  readonly setting: Setting | undefined;
}

export function placeAt(tree: SyntaxTree, offset: number): Place {
  const lineStart = Math.max(offset - tree.lines.positionAt(offset).character, tree.text.startsWith("\uFEFF") ? 1 : 0);
  const line = tree.text.slice(lineStart, offset);
  const indent = /^[ \t]*/.exec(line)![0];
  const place = { offset, indent, before: line.slice(indent.length), isHeader: false, setting: undefined };
  const path: Block[] = [];
  for (let blocks = tree.blocks; ;) {
    const block = blocks.findLast(({ location }) => location.start <= offset);
    if (block && block.location.start >= lineStart) return { ...place, path: [...path, block], isHeader: true };
    if (!block || !isDeeper(indent, block.indent)) return { ...place, path };
    path.push(block);
    const setting = block.settings.findLast(({ location }) => location.start <= offset);
    if (setting && holds(setting, tree, place, lineStart)) return { ...place, path, setting };
    blocks = block.children.filter(({ location }) => location.start > (setting?.location.start ?? 0));
  }
}

function holds(
  setting: Setting,
  tree: SyntaxTree,
  { offset, indent }: Omit<Place, "path">,
  lineStart: number,
): boolean {
  if (setting.location.start >= lineStart) return offset >= valueStart(tree, setting);
  const between = tree.text.slice(setting.location.end, Math.max(setting.location.end, offset));
  return isDeeper(indent, setting.indent) && !/^[ \t]*[^#\s]/m.test(between);
}

function valueStart({ text }: SyntaxTree, { key }: Setting): number {
  return text.indexOf(":", key.end) + 1;
}

/** Reaches as far as `offset`, for a cursor on a blank line under the value. Comments among its lines become spaces. */
export function rawValue(tree: SyntaxTree, setting: Setting, offset = 0): RawValue {
  const start = valueStart(tree, setting);
  const text = tree.text
    .slice(start, Math.max(setting.location.end, offset))
    .replace(/(?<=[\r\n])([ \t]*)#.*/g, (line, indent: string) =>
      isDeeper(indent, setting.indent) ? line : " ".repeat(line.length),
    );
  return { text, start };
}

export function keyPlaceOf(path: BlockPath): KeyPlace {
  const { kind } = path.at(-1)!;
  return kind === "rule" && path.length === 1 ? "standalone" : kind;
}

export function keyOf(path: BlockPath, setting: Setting): Key | undefined {
  return KEYS_IN[keyPlaceOf(path)].get(setting.name);
}
