import type { DialectName, Token } from "../tokens";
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
  const pairsByName = pairingByName(flatTokens(text, dialect)) !== undefined;
  return names.filter(({ meaning, doubt }) => {
    if (meaning.kind === "table") return !doubt;
    const isOwn = meaning.kind === "relation" || (meaning.kind === "alias" && !pairsByName);
    return isOwn && !inDoubt.has(meaning.definition);
  });
}

/** For a word that may be a table's column or a name of the query's own. */
function definitionInDoubt({ meaning, reference, doubt }: SqlName, resolver: Resolver): Token | undefined {
  if (meaning.kind === "missing") return resolver.earlierAlias(meaning.reference)?.definition;
  // A query is grouped by what it selects.
  const isGrouping = reference?.clause === "group" || reference?.clause === "having";
  return doubt && !isGrouping && "definition" in meaning ? meaning.definition : undefined;
}
