export { grouped } from "../../../server/src/base/text/prose";

export function isNumberKind(kind: string | undefined): boolean {
  return kind === "integer" || kind === "decimal" || kind === "float";
}

const PICTURES: Readonly<Record<string, string>> = { "\n": "↵", "\r": "␍", "\t": "⇥" };

/** A cell on one line. Text that could be taken for NULL, or that has white space at an end, gets quotes. */
export function shownCell(cell: string, longest: number): string {
  const cut = cell.length > longest ? `${cell.slice(0, longest).replace(/\p{Cs}$/u, "")}…` : cell;
  const visible = cut.replace(/[\p{Cc}\u2028\u2029]/gu, (control) => PICTURES[control] ?? "�");
  return /^$|^null$|^\s|\s$|^".*"$/i.test(visible) ? `"${visible}"` : visible;
}
