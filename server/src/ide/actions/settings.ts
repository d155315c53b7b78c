import type { TextEdit } from "../../base/text/location";
import { type Block, type Setting, settingNamed, type SyntaxTree } from "../../language/syntax/tree";
import { settingAfter, STEP } from "../../language/syntax/write";
import { withoutComments } from "../../project/field";
import { rawValue } from "../place";

/** Gives a key that holds no code its value: in place when it is there, else after `after` or the block's last setting. */
export function setKey(tree: SyntaxTree, block: Block, name: string, value: string, after?: Setting): TextEdit {
  const existing = settingNamed(block, name);
  if (!existing) return addKey(tree, block, name, value, after ?? block.settings.at(-1));
  const written = withoutComments(existing.value, true);
  if (written.text !== "") return { location: written.locate()!, text: value };
  const { start, text } = rawValue(tree, existing);
  return {
    location: { file: tree.file, start, end: text.trim() === "" ? start + text.length : start },
    text: ` ${value}`,
  };
}

/** With no setting to follow, it goes straight under the header. */
export function addKey(
  { file, text }: SyntaxTree,
  block: Block,
  name: string,
  value: string,
  after?: Setting,
): TextEdit {
  if (after) return settingAfter(after, name, value);
  const end = block.location.start + text.slice(block.location.start).search(/[\r\n]|$/);
  // A setting takes in whatever is deeper than it, so it lines up with the lines around it.
  const [first] = [...block.settings, ...block.children].sort((a, b) => a.location.start - b.location.start);
  const indent = first?.indent ?? block.indent + STEP;
  return settingAfter({ location: { file, start: end, end }, indent }, name, value);
}

export function removeKey({ file, text }: SyntaxTree, { location, indent }: Setting): TextEdit {
  const lineStart = location.start - indent.length;
  const start = lineStart - (text.startsWith("\r\n", lineStart - 2) ? 2 : 1);
  return { location: { file, start, end: location.end }, text: "" };
}
