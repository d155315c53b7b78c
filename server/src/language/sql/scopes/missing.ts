import { type DialectName, hasFeature } from "../../../dialects";
import { type Token, unquote } from "../tokens";
import type { Missing } from "./names";
import { outwards, type Resolver, sameName } from "./resolve";
import { mayBeBuiltIn } from "./words";

/** What can be said of a name that stands for nothing. */
export interface Search {
  /** The relations that were searched. */
  readonly within: readonly string[];
  /** The names that it could have been. */
  readonly candidates: readonly string[];
  /** All that is in scope is known, and no engine could read the name in another way. */
  readonly isCertain: boolean;
}

export function searchFor(
  token: Token,
  { wanted, reference: { role, parts, scope }, relation }: Missing,
  resolver: Resolver,
  dialect: DialectName | undefined,
): Search {
  const scopes = outwards(scope);
  const relations = scopes.flatMap((around) => around.relations);
  const columns = relations.map((each) => resolver.columnsOf(each));
  const isClosed = !scopes.some((around) => around.isOpen);
  const isAllKnown = isClosed && columns.every((each) => each.isComplete);
  const inScope = [...columns.flatMap((each) => each.list), ...scopes.flatMap((around) => resolver.aliasesOf(around))];
  // An engine may reach an alias or a struct from further off than we do.
  const mayBeReached = (word: Token): boolean => inScope.some(({ name }) => sameName(name, unquote(word)));
  const qualifier = role === "star" ? parts : parts.slice(0, -1);
  const within = (relation ? [relation] : scope.relations).flatMap(
    (each) => resolver.tableOf(each)?.name ?? resolver.nameOf(each) ?? [],
  );

  if (wanted === "qualifier") {
    const candidates = relations.flatMap((each) => resolver.nameOf(each) ?? []);
    return { within, candidates, isCertain: isAllKnown && qualifier.length === 1 && !mayBeReached(token) };
  }
  if (relation) {
    const { list, isComplete } = resolver.columnsOf(relation);
    const isCertain = isClosed && isComplete && !mayBeBuiltIn(token) && !qualifier.some(mayBeReached);
    return { within, candidates: list.map(({ name }) => name), isCertain };
  }
  // SQLite reads an unknown name in double quotes as text.
  const mayBeText = hasFeature(dialect, "quotedText") && token.text.startsWith('"');
  const candidates = inScope.flatMap(({ name }) => (sameName(name, unquote(token)) ? [] : name));
  return { within, candidates, isCertain: isAllKnown && !mayBeBuiltIn(token) && !mayBeText && !mayBeReached(token) };
}
