import type { TextEdit } from "../../base/text/location";
import type { Setting } from "./tree";

export const STEP = "  ";

/** A setting whose value is false or undefined is left out. */
export type SettingDraft = readonly [key: string, value: string | false | undefined];

export interface BlockDraft {
  readonly header: string;
  readonly settings: readonly SettingDraft[];
  readonly children?: readonly BlockDraft[];
  /** The text of the comments above the block, and of those at its end. */
  readonly above?: readonly string[];
  readonly below?: readonly string[];
}

/** The only writer of blocks. `step` is the indent of each level. */
export function writeBlock(
  { header, settings, children = [], above = [], below = [] }: BlockDraft,
  step = STEP,
): string {
  const comment = (text: string): string => `# ${text.replace(/\s+/g, " ")}`;
  const own = settings.flatMap(([key, value]) => (typeof value === "string" ? writeSetting(key, value, step) : []));
  const parts = [own.join("\n"), ...children.map((child) => writeBlock(child, step)), below.map(comment).join("\n")];
  const body = indented(parts.filter(Boolean).join("\n\n"), step);
  return [...above.map(comment), header, body].filter(Boolean).join("\n");
}

/** Every line of a value goes deeper than its key, so that none can be read as a setting or a block. */
function writeSetting(key: string, value: string, step: string): string {
  const text = value
    .replace(/\r\n?/g, "\n")
    .replace(/^\s*\n/, "")
    .trimEnd();
  return text.includes("\n") ? `${key}:\n${indented(text, step)}` : `${key}: ${text.trim()}`;
}

export function indented(text: string, indent = STEP): string {
  return text
    .split("\n")
    .map((line) => line && indent + line)
    .join("\n");
}

/** A template's name with its arguments or parameters: `row_count`, or `not_null(email)`. */
export function writeCall(name: string, entries: readonly string[]): string {
  return entries.length === 0 ? name : `${name}(${entries.join(", ")})`;
}

/** Puts a one-line setting under another, or under any stretch of lines. */
export function settingAfter(
  { location, indent }: Pick<Setting, "location" | "indent">,
  key: string,
  value: string,
): TextEdit {
  return { location: { ...location, start: location.end }, text: `\n${indent}${key}: ${value}` };
}
