import type { Span, TextEdit } from "../../base/text/location";
import type { Column, Table, TableRef } from "../../language/sql/catalog";

export type ItemKind =
  | "key"
  | "keyword"
  | "value"
  | "template"
  | "parameter"
  | "column"
  | "table"
  | "schema"
  | "alias"
  | "function"
  | "variable"
  | "join"
  /** Its text is in the snippet syntax of the language protocol. */
  | "snippet"
  | "file"
  | "folder";

export interface Item {
  readonly label: string;
  readonly kind: ItemKind;
  /** Left out, the label. */
  readonly insert?: string;
  /** What goes after the cursor, such as a closing parenthesis. */
  readonly after?: string;
  readonly detail?: string;
  /** Where it comes from, such as a column's table. */
  readonly origin?: string;
  /** Markdown. */
  readonly documentation?: string;
  /** What the editor opens once it is accepted. */
  readonly next?: "completion" | "signature";
  readonly alsoEdit?: TextEdit;
}

/** Items in the order that they are shown, and the text that the chosen one replaces. */
export interface Completions {
  readonly span: Span;
  readonly items: readonly Item[];
  /** Some were left out, so the editor must ask again as the word grows. */
  readonly isCut?: boolean;
}

/** An editor filters what it is sent, but sending a whole warehouse at each keystroke is what makes it slow. */
export const MOST_TABLES = 100;

/** The best matches of what was typed, whose letters must come in order: those that start with it are first. */
export function bestMatches<Named extends { readonly name: string }>(all: readonly Named[], typed: string): Named[] {
  if (all.length <= MOST_TABLES) return [...all];
  const letters = [...typed.replace(/[^\p{L}\p{N}_]/gu, "").slice(0, 64)];
  const tests = [`^${letters.join("")}`, letters.join(""), `^${letters.map((each) => `[^${each}]*${each}`).join("")}`];
  const found = new Set<Named>();
  for (const test of tests.map((source) => new RegExp(source, "iu"))) {
    for (const each of all) if (test.test(each.name) && found.add(each).size === MOST_TABLES) return [...found];
  }
  return [...found];
}

export function bestNames(names: readonly string[], typed: string): string[] {
  const named = names.map((name) => ({ name }));
  return bestMatches(named, typed).map(({ name }) => name);
}

export function columnItem(column: Pick<Column, "name"> & Partial<Column>, insert: string, origin?: string): Item {
  return { label: column.name, kind: "column", insert, detail: column.type, origin };
}

export function tableItem(table: TableRef & Partial<Table>, insert: string): Item {
  return { label: table.name, kind: "table", insert, detail: table.isView ? "view" : undefined, origin: table.schema };
}

export function valueItems(values: readonly string[]): Item[] {
  return values.map((label) => ({ label, kind: "value" }));
}

/** The part of a word that is before the cursor, and the part after. */
export function spanAround(text: string, offset: number, character: RegExp): Span {
  let start = offset;
  let end = offset;
  while (start > 0 && character.test(text[start - 1]!)) start--;
  while (end < text.length && character.test(text[end]!)) end++;
  return { start, end };
}

export const NAME_CHARACTER = /[\p{L}\p{M}\p{N}_-]/u;

/** The name at the cursor in a setting, with its double quotes if it has any. `from` is where the value starts. */
export function nameSpan(text: string, from: number, offset: number): Span {
  const before = text.slice(from, offset);
  if (before.split('"').length % 2 === 1) return spanAround(text, offset, NAME_CHARACTER);
  const rest = /^[^"\r\n,()]*"/.exec(text.slice(offset, offset + 200))?.[0] ?? "";
  return { start: from + before.lastIndexOf('"'), end: offset + rest.length };
}
