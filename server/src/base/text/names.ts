import { distance } from "fastest-levenshtein";

/** The candidate that a misspelt name most likely meant, if one is close enough to be worth saying. */
export function nearest(name: string, candidates: Iterable<string>): string | undefined {
  const wanted = name.toLowerCase();
  let best: string | undefined;
  let bestDistance = Math.max(2, Math.floor(wanted.length / 3)) + 1;
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - wanted.length) >= bestDistance) continue;
    const edits = distance(wanted, candidate.toLowerCase());
    if (edits < bestDistance && edits < Math.max(wanted.length, candidate.length)) {
      best = candidate;
      bestDistance = edits;
    }
  }
  return best;
}

/** A sentence to append to a message, or nothing. */
export function didYouMean(name: string, candidates: Iterable<string>): string {
  const suggestion = nearest(name, candidates);
  return suggestion === undefined ? "" : ` Did you mean ${suggestion}?`;
}

/** How names in settings meet the catalog: the exact matches, else all that match ignoring case. */
export function matchName<Item>(name: string, items: readonly Item[], nameOf: (item: Item) => string): Item[] {
  const exact = items.filter((item) => nameOf(item) === name);
  const folded = name.toLowerCase();
  return exact.length > 0 ? exact : items.filter((item) => nameOf(item).toLowerCase() === folded);
}
