import type { TemplateEntry } from "../../../server/src/protocol/templates";

/** Terms that people use for one thing. A search for any of them finds the others. */
const SYNONYMS = [
  ["regex", "regexp", "regular expression", "pattern"],
  ["duplicate", "duplicates", "unique"],
  ["null", "nulls", "missing"],
  ["foreign", "references", "orphan"],
  ["enum", "allowed", "accepted"],
  ["between", "range"],
  ["stale", "fresh"],
];
const SHORTEST_PREFIX = 3;

/** The templates that have every word, or a synonym of it, in their name, folder or description. */
export function matching<Entry extends Pick<TemplateEntry, "name" | "folder" | "description">>(
  templates: readonly Entry[],
  search: string,
): Entry[] {
  const wanted = search.toLowerCase().split(/\s+/).map(termsFor);
  return templates.filter(({ name, folder, description = "" }) => {
    const text = `${name} ${folder} ${description}`.toLowerCase();
    return wanted.every((terms) => terms.some((term) => text.includes(term)));
  });
}

function termsFor(word: string): string[] {
  const isBegun = (term: string): boolean => word.length >= SHORTEST_PREFIX && term.startsWith(word);
  return [word, ...SYNONYMS.filter((terms) => terms.some(isBegun)).flat()];
}
