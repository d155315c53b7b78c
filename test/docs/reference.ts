import { METHODS } from "../../server/src/language/model/keywords";
import { BLOCK_KINDS } from "../../server/src/language/syntax/tree";
import { KEYS } from "../../server/src/project/keys";

export const MARKER = "<!-- The rest is written from server/src/project/keys.ts. -->\n";

const THRESHOLDS = { any: "any form", percent: "`> n%`, `>= n%`", deviations: "`> n`, `>= n`", none: "none" };
const INTRODUCTIONS = {
  dataset: "From `owner` on, these are defaults for the dataset's rules.\n\n",
  template: "A template takes any of a rule's keys, and these.\n\n",
};

const code = (text?: string | number | boolean) => (text === undefined ? "" : `\`${text}\``);
const table = (header: string[], rows: string[][]) =>
  [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |\n`).join("");

/** The part of docs/language.md that comes from the key table. */
export function reference(): string {
  const methods = METHODS.map(({ name, check, thresholds, help }) => [
    code(name),
    code(check),
    THRESHOLDS[thresholds],
    help,
  ]);
  const blocks = BLOCK_KINDS.map((block) => {
    const rows = KEYS.filter((key) => key.block === block).map(({ name, type, values, help, default: fallback }) => {
      const choices = type.startsWith("keyword") && name !== "verify" ? ` One of ${values!.map(code).join(", ")}.` : "";
      return [code(name), code(fallback), help + choices];
    });
    return `### ${block}\n\n${INTRODUCTIONS[block] ?? ""}${table(["key", "default", "meaning"], rows)}`;
  });
  const header = ["`verify`", "`check`", "thresholds", "what it does"];
  return ["", "## Verification methods\n", table(header, methods), "## Keys\n", ...blocks].join("\n");
}
