import { hasFeature } from "../../../dialects";
import { isSymbol, isWord, type Token, unquote } from "../tokens";
import type { QueryReader } from "./read";
import type { Cte, Relation, RelationSource, Scope } from "./types";
import { canBeAlias, isNameToken, isReserved } from "./words";

/** Reads a FROM clause into its scope's relations. */
export function readRelations(reader: QueryReader, from: number, to: number, scope: Scope): void {
  const { tokens } = reader;
  const starts = tokens.findAll(
    from,
    to,
    (index) => isSymbol(tokens.all[index], ",") || tokens.isKeyword(index, "join", "straight_join"),
  );
  [from - 1, ...starts].forEach((start, index) => readJoin(reader, start + 1, starts[index] ?? to, scope));
}

/** One relation, with its alias and its join's condition. */
function readJoin(reader: QueryReader, from: number, to: number, scope: Scope): void {
  const { tokens } = reader;
  const { all } = tokens;
  const isLateral = isWord(all[from], "lateral");
  const start = isLateral || (isWord(all[from], "only") && canBeAlias(all[from + 1])) ? from + 1 : from;
  if (start >= to) return;
  const { source, next } = readSource(reader, start, scope, isLateral);

  let index = tokens.isKeyword(next, "with") && isWord(all[next + 1], "ordinality") ? next + 2 : next;
  if (isWord(all[index], "as")) index++;
  const alias = index < to && canBeAlias(all[index]) ? all[index] : undefined;
  const relation: Relation = { source, alias, columnNames: alias ? tokens.namesIn(index + 1) : [] };
  if (source.kind !== "unknown" || alias || !isSymbol(all[start], "(")) scope.relations.push(relation);
  const parts = source.kind === "table" ? source.parts : source.kind === "cte" ? [source.name] : undefined;
  if (parts) reader.note("table", parts, start, scope, "from", relation);

  const [condition = to] = tokens.findAll(index, to, (at) => tokens.isKeyword(at, "on", "using"));
  for (const at of tokens.findAll(index, condition, (each) => isNameToken(all[each]))) {
    reader.note("word", [all[at]!], at, scope, "from", relation);
    if (isWord(all[at], "pivot", "unpivot", "match_recognize")) scope.isOpen = true;
  }
  reader.readExpression(condition + 1, to, scope, isWord(all[condition], "on") ? "on" : "using", relation);
}

function readSource(
  reader: QueryReader,
  index: number,
  scope: Scope,
  isLateral: boolean,
): { source: RelationSource; next: number } {
  const { tokens } = reader;
  const token = tokens.all[index]!;
  const closer = tokens.closerOf(index);
  if (closer !== undefined && tokens.holdsQuery(index)) {
    // DuckDB needs no LATERAL.
    const parent = isLateral || hasFeature(reader.dialect, "implicitLateral") ? scope : scope.parent;
    return {
      source: { kind: "query", query: reader.readQuery(index + 1, closer, parent, scope.ctes) },
      next: closer + 1,
    };
  }
  if (closer !== undefined) {
    reader.nested(() => readRelations(reader, index + 1, closer, scope));
    return { source: { kind: "unknown" }, next: closer + 1 };
  }
  if (token.text === "${tableName}") return { source: { kind: "rows" }, next: index + 1 };
  if (isReserved(token)) return { source: { kind: "unknown" }, next: index };

  const { parts, next } = isNameToken(token) ? tokens.chainAt(index) : { parts: [], next: index + 1 };
  if (isSymbol(tokens.all[next], "(")) {
    reader.readExpression(next, tokens.after(next), scope, "other");
    return { source: { kind: "unknown", name: parts.at(-1) }, next: tokens.after(next) };
  }
  // A date variable can be part of a table's name, as in `events_$[yyyymmdd]`.
  const isDated = tokens.all[next]?.kind === "dateVariable";
  if (parts.length === 0 || isDated) return { source: { kind: "unknown" }, next: isDated ? next + 1 : next };
  const cte = parts.length === 1 ? cteNamed(token, scope.ctes) : undefined;
  return { source: cte ? { kind: "cte", name: token, cte } : { kind: "table", parts }, next };
}

function cteNamed(name: Token, innermost: Cte | undefined): Cte | undefined {
  const wanted = unquote(name).toLowerCase();
  let cte = innermost;
  while (cte && unquote(cte.name).toLowerCase() !== wanted) cte = cte.earlier;
  return cte;
}
