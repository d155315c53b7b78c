import type { Block, SyntaxTree } from "../../syntax/tree";
import type { TextEdit } from "../../text/location";

export interface NewDenoise {
  readonly ruleId: string;
  readonly date: string;
  readonly reason: string;
}

/** The text to add at the end of a file, which may not exist yet. */
export function denoiseText(tree: SyntaxTree | undefined, wanted: NewDenoise, taken: ReadonlySet<string>): string {
  const { ruleId, date, reason } = wanted;
  const base = `${ruleId}_${date}`.replace(/[^\p{L}\p{M}\p{N}_-]+/gu, "_");
  let name = base;
  for (let count = 2; taken.has(name); count++) name = `${base}_${count}`;
  const indent = tree?.blocks[0]?.settings[0]?.indent ?? "  ";
  const settings = [`date: ${date}`, `rules: ${globOf(ruleId)}`, `reason: ${reason.replace(/\s+/g, " ").trim()}`];
  const text = tree?.text ?? "";
  const endsWith = /(\r?\n){0,2}$/.exec(text.slice(-4))![0].split("\n").length - 1;
  const gap = Array<string>(text.trim() === "" ? 0 : 2 - endsWith).fill("");
  return [...gap, `denoise ${name}`, ...settings.map((setting) => indent + setting), ""].join(lineEndOf(text));
}

/** The id of a rule made by `each` holds a column's name, which may hold a comma or a glob's own signs. */
function globOf(ruleId: string): string {
  return ruleId.replace(/[^\p{L}\p{M}\p{N}_.-]/gu, "?");
}

export function switchDenoise(tree: SyntaxTree, block: Block, active: boolean): TextEdit {
  const setting = block.settings.find(({ name }) => name === "active");
  if (setting) {
    const comment = /[ \t]+#.*$/.exec(setting.value.text)?.[0] ?? "";
    return { location: setting.location, text: `${setting.key.text}: ${active}${comment}` };
  }
  const { file, end } = block.location;
  const indent = block.settings[0]?.indent ?? `${block.indent}  `;
  return { location: { file, start: end, end }, text: `${lineEndOf(tree.text)}${indent}active: ${active}` };
}

/** Takes the blank lines on one side with it. Comments stay, since they may be about something else. */
export function deleteDenoise({ text }: SyntaxTree, block: Block): TextEdit {
  let start = block.location.start - block.indent.length;
  const after = /^(?:[ \t]*(?:\r?\n|$))*/.exec(text.slice(block.location.end))![0];
  const end = block.location.end + after.length;
  const before = text.slice(0, start).trimEnd();
  const isLast = end === text.length && before !== "";
  if (isLast) start = before.length;
  return { location: { file: block.location.file, start, end }, text: isLast ? lineEndOf(text) : "" };
}

function lineEndOf(text: string): string {
  return text.includes("\r\n") ? "\r\n" : "\n";
}
