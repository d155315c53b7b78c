import type { Location } from "../base/text/location";
import type { Findings } from "../language/model/findings";
import { holdsSql, type Key } from "../language/model/key";
import { NAME_CHARACTERS } from "../language/syntax/parse";
import type { Block, Setting } from "../language/syntax/tree";
import { KEYS, KEYS_IN } from "./keys";

const KEY_NAMES = new Set(KEYS.map((key) => key.name));
const SETTING_LINE = /(?<=\n[ \t]{0,80})([a-z_]+)(?:\.[a-z]+)?:(?![:=])/gi;
const HEADER_AT_END = new RegExp(String.raw`^[ \t]*((?:dataset|rule|probe)[ \t]+[${NAME_CHARACTERS}]+)\s*$`, "iu");

/** Reports the lines of a value that were meant as settings or as a block, and are indented too deep for that. */
export function checkSwallowedLines(key: Key, { value }: Setting, findings: Findings): void {
  if (key.type === "python" || key.name === "example" || !value.text.includes("\n")) return;
  const part = `part of the ${holdsSql(key) ? "SQL" : "value"} of "${key.name}", because it is indented deeper`;
  let header: Location | undefined;
  for (const match of value.text.matchAll(SETTING_LINE)) {
    const name = match[1]!.toLowerCase();
    if (!KEY_NAMES.has(name)) continue;
    const before = value.text.slice(0, match.index).trimEnd();
    const words = HEADER_AT_END.exec(before.slice(before.lastIndexOf("\n") + 1))?.[1];
    if (words !== undefined) header = value.locate(before.length - words.length, before.length);
    // A header and a measure are a whole rule, and a warning would let the run pass without it.
    if (header && KEYS_IN.rule.get(name)?.isMeasure)
      return findings.error(header, "block-in-value", `This block is ${part}, so it would never run. Indent it less.`);
    findings.warning(
      value.locate(match.index, match.index + match[0].length)!,
      "setting-in-value",
      `This line is ${part}. To make it a setting, line it up with that key.`,
    );
  }
}

/** A rule's setting that is indented too little becomes its dataset's, and changes every rule. */
export function checkSettingsAfterRules({ settings, children }: Block, findings: Findings): void {
  for (const { name, key } of settings) {
    const above = children.findLast(({ location }) => location.start < key.start);
    if (!above || !KEYS_IN.rule.has(name) || !KEYS_IN.dataset.has(name) || name === "description") continue;
    findings.warning(
      key,
      "setting-after-rule",
      `This "${name}" is the dataset's, and so applies to all of its rules. Indent it under the ${above.kind}, or move it above the first rule.`,
    );
  }
}
