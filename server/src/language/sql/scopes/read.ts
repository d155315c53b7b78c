import { LIMITS } from "../../../base/limits";
import type { Span } from "../../../base/text/location";
import { type DialectName, hasFeature } from "../../../dialects";
import { isSymbol, isWord, type Token, unquote } from "../tokens";
import { readOutput } from "./outputs";
import { ctesInSight, sameName } from "./resolve";
import { flatTokens, TokenList } from "./token-list";
import type { Clause, Cte, Reference, Relation, RelationSource, Scope, SqlOutline } from "./types";
import { canBeAlias, isNameToken, isReserved, opensOperand } from "./words";

const CLAUSE_WORDS = "select from where group having order qualify limit values window fetch".split(" ");

/** Finds the scopes of a query, or of an expression on the rule's rows. Any text is accepted, half-typed too. */
export function outlineOf(text: string, dialect: DialectName | undefined, isQuery = false): SqlOutline {
  const tokens = new TokenList(flatTokens(text, dialect));
  const reader = new QueryReader(tokens, dialect);
  if (isQuery || tokens.startsQuery(0)) reader.readQuery(0, tokens.all.length, undefined, undefined);
  else {
    const row = reader.open(undefined, undefined, undefined);
    row.relations.push({ source: { kind: "rows" }, alias: undefined, columnNames: [] });
    reader.readExpression(0, tokens.all.length, row, "other");
  }
  return { scopes: reader.scopes, ctes: reader.ctes, references: reader.references };
}

/** The tables that a query reads, each with the parts of its name. Its own WITH queries are not among them. */
export function tablesIn(query: string, dialect: DialectName | undefined): (Span & { names: string[] })[] {
  return outlineOf(query, dialect, true).references.flatMap(({ role, relation, parts, start, end }) =>
    role === "table" && relation?.source.kind === "table" ? { names: parts.map(unquote), start, end } : [],
  );
}

class QueryReader {
  readonly scopes: Scope[] = [];
  readonly ctes: Cte[] = [];
  readonly references: Reference[] = [];
  private depth = 0;

  constructor(
    readonly tokens: TokenList,
    readonly dialect: DialectName | undefined,
  ) {}

  /** Gives the scope that names the query's columns. */
  readQuery(from: number, to: number, parent: Scope | undefined, outer: Cte | undefined): Scope | undefined {
    return this.nested(() => {
      const { tokens } = this;
      const { ctes, next } = this.readWith(from, to, parent, outer);
      const isOperator = (index: number): boolean =>
        tokens.isKeyword(index, "union", "intersect", "except") && !isSymbol(tokens.all[index - 1], "*");
      const operators = tokens.findAll(next, to, isOperator);
      let first: Scope | undefined;
      [next - 1, ...operators].forEach((before, arm) => {
        let start = before + 1;
        while (arm > 0 && isWord(tokens.all[start], "all", "distinct", "by", "name")) start++;
        const closer = tokens.closerOf(start);
        if (closer !== undefined) {
          const inner = this.readQuery(start + 1, closer, parent, ctes);
          first ??= inner;
        }
        const scope = this.open(parent, ctes, first);
        this.readSelect(closer === undefined ? start : closer + 1, operators[arm] ?? to, scope);
        first ??= scope;
      });
      return first;
    });
  }

  readExpression(from: number, to: number, scope: Scope, clause: Clause, relation?: Relation): void {
    const { tokens } = this;
    const { all } = tokens;
    for (let index = from; index < Math.min(to, all.length);) {
      const closer = tokens.closerOf(index);
      if (closer !== undefined && tokens.holdsQuery(index)) {
        this.readQuery(index + 1, closer, scope, scope.ctes);
        index = closer + 1;
      } else if (isNameToken(all[index]) && !isReserved(all[index])) {
        const { parts, next } = tokens.chainAt(index);
        this.note(this.roleOf(index, next, index === from), parts, index, scope, clause, relation);
        if (this.bindsName(index, next)) scope.isOpen = true;
        index = next;
      } else index++;
    }
  }

  note(
    role: Reference["role"],
    parts: readonly Token[],
    index: number,
    scope: Scope,
    clause: Clause,
    relation?: Relation,
  ): void {
    const span = { start: parts[0]!.start, end: parts.at(-1)!.end };
    this.references.push({ role, parts, scope, clause, relation, previous: this.tokens.all[index - 1], ...span });
  }

  open(parent: Scope | undefined, ctes: Cte | undefined, first: Scope | undefined): Scope {
    const scope = { parent, ctes, first, relations: [], outputs: [], isOpen: false };
    this.scopes.push(scope);
    return scope;
  }

  /** What is nested past the limit is left unread, since the model refuses it. */
  nested<Result>(read: () => Result): Result | undefined {
    if (this.depth > LIMITS.sqlNesting) return undefined;
    this.depth++;
    const result = read();
    this.depth--;
    return result;
  }

  private readWith(
    from: number,
    to: number,
    parent: Scope | undefined,
    outer: Cte | undefined,
  ): { ctes: Cte | undefined; next: number } {
    const { tokens } = this;
    const { all } = tokens;
    if (!isWord(all[from], "with")) return { ctes: outer, next: from };
    const isRecursive = isWord(all[from + 1], "recursive");
    let ctes = outer;
    let index = from + (isRecursive ? 2 : 1);
    while (index < to && canBeAlias(all[index])) {
      const cte: Cte = { name: all[index]!, columnNames: tokens.namesIn(index + 1), earlier: ctes, query: undefined };
      this.ctes.push(cte);
      index = isSymbol(all[index + 1], "(") ? tokens.after(index + 1) : index + 1;
      while (isWord(all[index], "as", "not", "materialized")) index++;
      const closer = tokens.closerOf(index);
      ctes = cte;
      if (closer === undefined) break;
      // In SQLite every one can name itself.
      cte.query = this.readQuery(
        index + 1,
        closer,
        parent,
        isRecursive || hasFeature(this.dialect, "implicitRecursion") ? cte : cte.earlier,
      );
      index = closer + 1;
      if (!isSymbol(all[index], ",")) break;
      index++;
    }
    return { ctes, next: index };
  }

  private readSelect(from: number, to: number, scope: Scope): void {
    const starts = this.tokens.findAll(from, to, (index) => this.clauseAt(index) !== undefined);
    for (const index of this.tokens.findAll(from, starts[0] ?? to, (each) => isNameToken(this.tokens.all[each]))) {
      this.note("word", [this.tokens.all[index]!], index, scope, "other");
    }
    starts.forEach((start, index) => {
      const clause = this.clauseAt(start)!;
      const end = starts[index + 1] ?? to;
      if (isWord(this.tokens.all[start], "window")) scope.isOpen = true;
      if (clause === "from") readRelations(this, start + 1, end, scope);
      else if (clause === "select") this.readOutputs(start + 1, end, scope);
      else this.readExpression(start + 1, end, scope, clause);
    });
    if (starts.some((start) => this.clauseAt(start) === "select")) return;
    // DuckDB's `FROM t` selects everything; VALUES names its columns in each engine's own way.
    scope.outputs.push(scope.relations.length > 0 ? { kind: "star", qualifier: [], except: [] } : { kind: "unnamed" });
  }

  private readOutputs(from: number, to: number, scope: Scope): void {
    const { tokens } = this;
    let first = isWord(tokens.all[from], "distinct", "all") ? from + 1 : from;
    if (isWord(tokens.all[first], "on")) first = tokens.after(first + 1);
    this.readExpression(from, first, scope, "select");
    const commas = tokens.findAll(first, to, (index) => isSymbol(tokens.all[index], ","));
    [first - 1, ...commas].forEach((before, index) => {
      const count = this.references.length;
      const end = commas[index] ?? to;
      this.readExpression(before + 1, end, scope, "select");
      scope.outputs.push(readOutput(tokens, before + 1, end, this.references[count]));
    });
  }

  private clauseAt(index: number): Clause | undefined {
    const { tokens } = this;
    const { all } = tokens;
    if (!tokens.isKeyword(index, ...CLAUSE_WORDS)) return undefined;
    const word = all[index]!.text.toLowerCase();
    if (word === "from" && isWord(all[index - 1], "distinct") && isWord(all[index - 2], "is", "not")) return undefined;
    if (word === "group" && isWord(all[index - 1], "within")) return undefined;
    if (word === "window") return isWord(all[index + 2], "as") ? "other" : undefined;
    if (word === "qualify") return hasFeature(this.dialect, "qualify") ? "having" : undefined;
    return word === "limit" || word === "values" || word === "fetch" ? "other" : (word as Clause);
  }

  private roleOf(index: number, next: number, isFirst: boolean): Reference["role"] {
    const { all } = this.tokens;
    const following = all[next];
    const isOperand = (isFirst && !isWord(all[index - 1], "window", "fetch")) || opensOperand(all[index - 1]);
    if (isSymbol(all[index - 1], "*") && /^(select|distinct|all|[,.])$/i.test(all[index - 2]?.text ?? ""))
      return "word";
    if (isSymbol(following, "(")) return "function";
    if (isSymbol(following, ".") && isSymbol(all[next + 1], "*")) return "star";
    if (next > index + 1) return isSymbol(all[index - 1], ".") || isSymbol(all[index - 1], "::") ? "word" : "column";
    // A typed literal, a named argument, or a name that a date variable finishes.
    const isLabel =
      following?.kind === "string" || (following?.kind === "dateVariable" && following.start === all[index]!.end);
    return isOperand && !isLabel && !/^(=>|:=|:)$/.test(following?.text ?? "") ? "column" : "word";
  }

  /** A lambda's parameter, a list comprehension's, or a column that a star renames. */
  private bindsName(index: number, next: number): boolean {
    const { all } = this.tokens;
    const hasLambdas = hasFeature(this.dialect, "lambdas");
    const arrow = isSymbol(all[next], ")") ? next + 1 : next;
    if (hasLambdas && isSymbol(all[arrow], "->") && all[arrow + 1]?.kind !== "string") return true;
    return isWord(all[index], "lambda", "rename") || (isWord(all[index], "for") && isWord(all[index + 2], "in"));
  }
}

/** Reads a FROM clause into its scope's relations. */
function readRelations(reader: QueryReader, from: number, to: number, scope: Scope): void {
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
  const cte =
    parts.length === 1
      ? ctesInSight(scope.ctes).find(({ name }) => sameName(unquote(name), unquote(token)))
      : undefined;
  return { source: cte ? { kind: "cte", name: token, cte } : { kind: "table", parts }, next };
}
