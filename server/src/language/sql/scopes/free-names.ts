import type { DialectName } from "../../../dialects";
import { isSymbol, isWord, type Token } from "../tokens";
import { namesIn, type SqlName } from "./names";
import { outlineOf } from "./read";
import { Resolver } from "./resolve";
import { flatTokens, pairingByName } from "./token-list";

/**
 * The tables, aliases and CTEs whose spelling cannot decide what the SQL does, whatever columns its tables have.
 * `ownName` is what the rule's rows go by.
 */
export function freeNamesIn(text: string, dialect: DialectName | undefined, ownName: string | undefined): SqlName[] {
  const resolver = new Resolver({ find: () => undefined, own: undefined, ownName });
  const names = namesIn(outlineOf(text, dialect), resolver);
  const inDoubt = new Set(names.map((name) => definitionInDoubt(name, resolver)));
  const areNamesRead = readsColumnNames(flatTokens(text, dialect));
  return names.filter(({ meaning, doubt }) => {
    if (meaning.kind === "table") return !doubt;
    const isOwn = meaning.kind === "relation" || (meaning.kind === "alias" && !areNamesRead);
    return isOwn && !inDoubt.has(meaning.definition);
  });
}

/** Whether columns are paired by name, picked by a pattern, or turned into values. */
function readsColumnNames(tokens: readonly Token[]): boolean {
  const reads = (token: Token, index: number): boolean =>
    isWord(token, "pivot", "unpivot", "pivot_wider", "pivot_longer") ||
    (isWord(token, "columns") && isSymbol(tokens[index + 1], "(")) ||
    (isWord(token, "like", "ilike", "glob", "similar") && isSymbol(tokens[index - 1], "*"));
  return pairingByName(tokens) !== undefined || tokens.some(reads);
}

/** For a word that may be a table's column or a name of the query's own. */
function definitionInDoubt({ meaning, reference, doubt }: SqlName, resolver: Resolver): Token | undefined {
  if (meaning.kind === "missing") return resolver.earlierAlias(meaning.reference)?.definition;
  // A query is grouped by what it selects.
  const isGrouping = reference?.clause === "group" || reference?.clause === "having";
  return doubt && !isGrouping && "definition" in meaning ? meaning.definition : undefined;
}
