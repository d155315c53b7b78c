import type { Token } from "../tokens";
import { outwards, type Resolver, type ScopeColumn } from "./resolve";
import type { Cte, Reference, Relation, SqlOutline } from "./types";

export type Meaning =
  /** A table by its name, or with no `parts` the rule's own rows. Whether there is one is for the catalog to say. */
  | { readonly kind: "table"; readonly parts: readonly Token[] | undefined }
  /** A relation's alias, or a common table expression. */
  | { readonly kind: "relation"; readonly definition: Token; readonly relation: Relation }
  /** A column to which the SQL gives its name. */
  | { readonly kind: "alias"; readonly definition: Token; readonly origin: ScopeColumn["origin"] }
  | { readonly kind: "column"; readonly origin: NonNullable<ScopeColumn["origin"]> }
  | { readonly kind: "function" }
  | Missing;

/** Nothing that is known to be in scope has the name. `relation` is the one that a column's qualifier stands for. */
export interface Missing {
  readonly kind: "missing";
  readonly wanted: "column" | "qualifier";
  readonly reference: Reference;
  readonly relation?: Relation;
}

export interface SqlName {
  readonly token: Token;
  readonly meaning: Meaning;
  /** The dotted name that it is part of. A definition has none. */
  readonly reference?: Reference;
  /** It may be a column of a table whose columns are not known, or it names a column on both sides of a join. */
  readonly doubt?: "unknownColumns" | "using";
}

/** What each name in some SQL stands for. References, renames, diagnostics and history all go by this. */
export function namesIn({ scopes, ctes, references }: SqlOutline, resolver: Resolver): SqlName[] {
  const relations = scopes.flatMap((scope) => scope.relations);
  const names: SqlName[] = [
    ...ctes.map((cte) => ({ token: cte.name, meaning: cteMeaning(cte) })),
    ...relations.flatMap((relation) => named(relation.alias, relationMeaning(relation))),
    ...scopes
      .flatMap((scope) => resolver.aliasesOf(scope))
      .flatMap((column) => named(column.definition, columnMeaning(column))),
    ...[...ctes, ...relations]
      .flatMap(({ columnNames }) => columnNames)
      .flatMap((token) => named(token, { kind: "alias", definition: token, origin: undefined })),
    ...references.flatMap((reference) => namesOf(reference, resolver).map((name) => ({ ...name, reference }))),
  ];
  const byPlace = new Map<number, SqlName>();
  for (const name of names) if (!byPlace.has(name.token.start)) byPlace.set(name.token.start, name);
  return [...byPlace.values()];
}

function namesOf(reference: Reference, resolver: Resolver): SqlName[] {
  const { role, parts, scope } = reference;
  const last = parts.at(-1);
  if (role === "word") return [];
  if (role === "function") return named(last, { kind: "function" });
  if (role === "table") return named(last, reference.relation && sourceMeaning(reference.relation));
  const qualifier = role === "star" ? parts : parts.slice(0, -1);
  if (qualifier.length === 0) return bareName(reference, resolver);

  const relation = resolver.relationNamed(qualifier, scope);
  if (!relation) {
    // A dot can also reach into a struct.
    const struct = column({ ...reference, parts: qualifier.slice(0, 1) }, resolver);
    return struct ?? named(qualifier.at(-1), { kind: "missing", wanted: "qualifier", reference });
  }
  const ofQualifier = named(qualifier.at(-1), relationMeaning(relation));
  if (role === "star") return ofQualifier;
  const missing: Missing = { kind: "missing", wanted: "column", reference, relation };
  return [...(column(reference, resolver) ?? named(last, missing)), ...ofQualifier];
}

function bareName(reference: Reference, resolver: Resolver): SqlName[] {
  const { parts, scope } = reference;
  const [token] = parts;
  const found = column(reference, resolver);
  if (found) return found;
  // A relation's name alone is its whole row.
  const whole = resolver.relationNamed(parts, scope);
  if (whole) return named(token, relationMeaning(whole), doubtAmong(scope.relations, resolver));
  const isAllKnown = outwards(scope).every(({ relations }) => !doubtAmong(relations, resolver));
  const alias = isAllKnown ? resolver.earlierAlias(reference) : undefined;
  return named(token, alias ? columnMeaning(alias) : { kind: "missing", wanted: "column", reference });
}

function column(reference: Reference, resolver: Resolver): SqlName[] | undefined {
  const { parts, scope, clause } = reference;
  const found = resolver.resolve(reference);
  if (!found) return undefined;
  const meaning = columnMeaning(found.column);
  if (meaning?.kind !== "alias") return named(parts.at(-1), meaning);
  const isOnlyAlias = found.relation === undefined && clause !== "order";
  const doubt = clause === "using" ? "using" : isOnlyAlias ? doubtAmong(scope.relations, resolver) : undefined;
  return named(parts.at(-1), meaning, doubt);
}

function columnMeaning({ definition, origin }: ScopeColumn): Meaning | undefined {
  return definition ? { kind: "alias", definition, origin } : origin && { kind: "column", origin };
}

function relationMeaning(relation: Relation): Meaning | undefined {
  return relation.alias ? { kind: "relation", definition: relation.alias, relation } : sourceMeaning(relation);
}

function sourceMeaning({ source }: Relation): Meaning | undefined {
  if (source.kind === "cte") return cteMeaning(source.cte);
  if (source.kind === "table") return { kind: "table", parts: source.parts };
  return source.kind === "rows" ? { kind: "table", parts: undefined } : undefined;
}

function cteMeaning(cte: Cte): Meaning {
  const relation: Relation = { source: { kind: "cte", name: cte.name, cte }, alias: undefined, columnNames: [] };
  return { kind: "relation", definition: cte.name, relation };
}

function doubtAmong(relations: readonly Relation[], resolver: Resolver): SqlName["doubt"] {
  return relations.every((relation) => resolver.columnsOf(relation).isComplete) ? undefined : "unknownColumns";
}

function named(token: Token | undefined, meaning: Meaning | undefined, doubt?: SqlName["doubt"]): SqlName[] {
  return token && meaning ? [{ token, meaning, doubt }] : [];
}
