import { UserError } from "../../base/errors";
import { MappedText } from "../../base/text/mapped";
import { keepsHashes, type Key } from "../../language/model/key";
import { splitList, writeName } from "../../language/model/values";
import { isBlockName } from "../../language/syntax/names";
import type { BlockKind } from "../../language/syntax/tree";
import { type SettingDraft, writeBlock } from "../../language/syntax/write";
import { QUOTING_TYPES, withoutComments } from "../../project/field";
import { KEYS } from "../../project/keys";

const KEY = /^(\w+)(\.\w+)?$/;
const LINE_END = /\r\n?|\n/;
const LISTS: readonly Key["type"][] = ["columns", "globs", "list", "keywords", "dates"];

/**
 * Writes an object as a block. Only the name and the keys stand at the block's own depth, and both are checked here,
 * so no value can become a key or a block. What the keys and values mean is for the model to judge.
 */
export function blockText(kind: BlockKind, { name, ...settings }: Record<string, unknown>): string {
  if (typeof name !== "string" || !isBlockName(name)) {
    throw new UserError(
      "invalid",
      `A ${kind} needs a name of letters, digits, _ and -, but got ${JSON.stringify(name)}.`,
    );
  }
  const refuse = (key: string, why: string): never => {
    throw new UserError("invalid", `The ${kind} ${name} is not valid: ${JSON.stringify(key)} ${why}`);
  };
  let header = `${kind} ${name}`;
  if (kind === "template") {
    const parameters = [settings.parameters ?? []].flat().join(", ");
    if (LINE_END.test(parameters)) refuse("parameters", "must be on one line.");
    if (parameters !== "") header += `(${parameters})`;
    delete settings.parameters;
  }
  const drafts = Object.entries(settings).map(([written, value]): SettingDraft => {
    const keyName = KEY.exec(written)?.[1]?.toLowerCase() ?? refuse(written, "is not a key.");
    if (value === undefined) return [written, value];
    const named = KEYS.filter((key) => key.name === keyName);
    const key = named.find(({ block }) => block === kind) ?? named[0];
    // The model refuses an unknown key, and suggests the one that was meant.
    return [written, key ? valueText(value, key, (why) => refuse(written, why)) : "?"];
  });
  return writeBlock({ header, settings: drafts });
}

function valueText(value: unknown, key: Key, refuse: (why: string) => never): string {
  const plain = (item: unknown): string =>
    ["string", "number", "bigint", "boolean"].includes(typeof item)
      ? String(item)
      : refuse("takes text, a number or a boolean.");
  let text: string;
  if (Array.isArray(value) && LISTS.includes(key.type)) {
    text = value.map((item) => (key.type === "columns" ? writeName(plain(item)) : plain(item))).join(", ");
    if (splitList(new MappedText(text)).length > value.length && value.length > 0)
      refuse("cannot hold an item with a comma.");
  } else text = plain(value);
  const read = keepsHashes(key) ? text : withoutComments(new MappedText(text), QUOTING_TYPES.has(key.type)).text;
  if (read.trim() !== text.trim()) refuse("cannot hold a # after a space, which would start a comment.");
  if (key.type === "password" && text !== text.trim())
    refuse("cannot start or end with a space. Give it as ${env:NAME}.");
  return dedented(text);
}

/** A template literal may be indented as the program is, and start and end with a line break. */
function dedented(text: string): string {
  const lines = text.trimEnd().split(LINE_END);
  const widths = lines.filter((line) => line.trim() !== "").map((line) => line.search(/[^ \t]/));
  const common = widths.reduce((least, width) => Math.min(least, width), Infinity);
  return lines.map((line) => line.slice(common)).join("\n");
}
