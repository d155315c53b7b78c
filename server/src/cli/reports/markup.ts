import { printable } from "../terminal";

const ENTITIES: Record<string, string> = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  '"': "&quot;",
  "'": "&#39;",
  "\n": "&#10;",
};

/** HTML or XML that is safe to write as it is. */
export class Markup {
  constructor(readonly text: string) {}
}

type Part = Markup | string | number | false | null | undefined | readonly Part[];

/** Text for an element or a quoted attribute. What XML cannot hold at all is spelt out or replaced. */
function escaped(text: string): string {
  return printable(text).replace(/[&<>"'\n\ufffe\uffff]/g, (character) => ENTITIES[character] ?? "\ufffd");
}

/** A template literal in which every value is text, unless it is markup itself. Null and false leave nothing. */
export function markup(literals: TemplateStringsArray, ...parts: readonly Part[]): Markup {
  return new Markup(literals.map((literal, index) => literal + written(parts[index])).join(""));
}

function written(part: Part): string {
  if (part instanceof Markup) return part.text;
  if (typeof part === "string" || typeof part === "number") return escaped(String(part));
  return part ? part.map(written).join("") : "";
}
