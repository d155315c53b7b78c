import { type DialectName, type Token, unquote } from "../tokens";
import { outwards, type Resolver, sameName } from "./resolve";
import type { Reference } from "./types";
import { mayBeBuiltIn } from "./words";

/** A name that nothing in scope has, with those that it could have been. */
export interface UnknownName {
  readonly kind: "column" | "qualifier";
  readonly token: Token;
  /** The relations that were searched. */
  readonly within: readonly string[];
  readonly candidates: readonly string[];
  /** All that is in scope is known, and no engine could read the name in another way. */
  readonly isCertain: boolean;
}

export function unknownName(
  reference: Reference,
  resolver: Resolver,
  dialect: DialectName | undefined,
): UnknownName | undefined {
  const { role, parts, scope } = reference;
  if ((role !== "column" && role !== "star") || (role === "column" && resolver.resolve(reference))) return undefined;
  const scopes = outwards(scope);
  const relations = scopes.flatMap((around) => around.relations);
  const names = relations.flatMap((relation) => resolver.nameOf(relation) ?? []);
  const columns = relations.map((relation) => resolver.columnsOf(relation));
  const isClosed = !scopes.some((around) => around.isOpen);
  const isAllKnown = isClosed && columns.every((each) => each.isComplete);
  const inScope = [...columns.flatMap((each) => each.list), ...scopes.flatMap((around) => resolver.aliasesOf(around))];
  const isInScope = (token: Token): boolean => inScope.some(({ name }) => sameName(name, unquote(token)));
  const token = parts.at(-1)!;

  const qualifier = role === "star" ? parts : parts.slice(0, -1);
  if (qualifier.length === 0) {
    if (isInScope(token) || names.some((name) => sameName(name, unquote(token)))) return undefined;
    // SQLite reads an unknown name in double quotes as text.
    const mayBeText = dialect === "sqlite" && token.text.startsWith('"');
    const isCertain = isAllKnown && !mayBeBuiltIn(token) && !mayBeText;
    const within = scope.relations.flatMap(
      (relation) => resolver.tableOf(relation)?.name ?? resolver.nameOf(relation) ?? [],
    );
    return { kind: "column", token, within, candidates: inScope.map(({ name }) => name), isCertain };
  }

  const relation = resolver.relationNamed(qualifier, scope);
  // A dot can also reach into a struct.
  if (!relation && qualifier.some(isInScope)) return undefined;
  if (!relation) {
    const isCertain = isAllKnown && qualifier.length === 1;
    return { kind: "qualifier", token: qualifier.at(-1)!, within: [], candidates: names, isCertain };
  }
  if (role === "star") return undefined;
  const { list, isComplete } = resolver.columnsOf(relation);
  return {
    kind: "column",
    token,
    within: [resolver.tableOf(relation)?.name ?? resolver.nameOf(relation)!],
    candidates: list.map(({ name }) => name),
    isCertain: isClosed && isComplete && !mayBeBuiltIn(token) && !qualifier.some(isInScope),
  };
}
