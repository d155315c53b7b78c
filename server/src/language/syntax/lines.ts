import { MappedText } from "../../base/text/mapped";

export interface Line {
  readonly indent: string;
  /** The line after its indent, without the line end. */
  readonly content: string;
  /** The offset of `content`. */
  readonly start: number;
  readonly end: number;
}

export function splitLines(text: string): Line[] {
  const lines: Line[] = [];
  const pattern = /([ \t]*)([^\r\n]*)(\r\n?|\n|$)/y;
  pattern.lastIndex = text.startsWith("\uFEFF") ? 1 : 0;
  for (;;) {
    const at = pattern.lastIndex;
    const [, indent = "", content = "", lineEnd] = pattern.exec(text)!;
    lines.push({ indent, content, start: at + indent.length, end: at + indent.length + content.length });
    if (!lineEnd) return lines;
  }
}

export function isBlank(line: Line): boolean {
  return line.content.trim() === "";
}

export function isComment(line: Line): boolean {
  return line.content.startsWith("#");
}

export function isDeeper(indent: string, than: string): boolean {
  return indent.length > than.length && indent.startsWith(than);
}

/** Whether neither indent continues the other, as with a tab against spaces. */
export function isUnclear(indent: string, other: string): boolean {
  return !indent.startsWith(other) && !other.startsWith(indent);
}

/** What the indents of these lines start with, blank ones aside. */
export function commonIndent(lines: readonly Line[]): string {
  const indents = lines.filter((line) => !isBlank(line)).map(({ indent }) => indent);
  let [common = ""] = indents;
  for (const indent of indents) while (!indent.startsWith(common)) common = common.slice(0, -1);
  return common;
}

/** Joins what follows a key with the lines under it, which lose their common indent. */
export function joinValue(file: string, first: MappedText, rest: readonly Line[]): MappedText {
  if (rest.length === 0) return first.trim();
  const width = commonIndent(rest).length;
  const lines = rest.map((line) => {
    const kept = line.indent.slice(width);
    return MappedText.verbatim(kept + line.content, file, line.start - kept.length);
  });
  if (first.text.trim() !== "") return MappedText.join([first, ...lines], "\n").trim();
  const joined = MappedText.join(lines.slice(rest.findIndex((line) => !isBlank(line))), "\n");
  return joined.slice(0, joined.text.trimEnd().length);
}
