import { LIMITS } from "../../../base/limits";
import { cached, groupBy } from "../../../base/text/groups";
import type { Column, Table } from "../catalog";
import { type Token, unquote } from "../tokens";
import type { Cte, Output, Reference, Relation, Scope } from "./types";

/** The tables that some SQL can name. */
export interface Tables {
  find(parts: readonly string[]): Table | undefined;
  /** The rule's own table, and the name that its rows go by. */
  readonly own: Table | undefined;
  readonly ownName: string | undefined;
}

export interface ScopeColumn {
  readonly name: string;
  /** The catalog's column that it is, however many subqueries it came through. */
  readonly origin?: { readonly table: Table; readonly column: Column };
  /** Where the SQL gives it this name. */
  readonly definition?: Token;
}

export interface Columns {
  readonly list: readonly ScopeColumn[];
  /** When false there may be others, so no name can be called unknown. */
  readonly isComplete: boolean;
}

export interface ResolvedColumn {
  readonly column: ScopeColumn;
  readonly relation: Relation | undefined;
}

const UNKNOWN: Columns = { list: [], isComplete: false };

export function sameName(a: string | undefined, b: string): boolean {
  return a?.toLowerCase() === b.toLowerCase();
}

function columnsOfTable(table: Table): ScopeColumn[] {
  return table.columns.map((column) => ({ name: column.name, origin: { table, column } }));
}

/** Says what the names in one outline stand for. Letter case is ignored: the engine has the last word on that. */
export class Resolver {
  private readonly known = new Map<object, Columns>();
  private readonly indexes = new Map<readonly ScopeColumn[], Map<string, ScopeColumn[]>>();
  private depth = 0;

  constructor(readonly tables: Tables) {}

  /** The name that qualifies a relation's columns. */
  nameOf({ alias, source }: Relation): string | undefined {
    if (alias) return unquote(alias);
    if (source.kind === "rows") return this.tables.ownName;
    const name = source.kind === "table" ? source.parts.at(-1) : source.kind === "query" ? undefined : source.name;
    return name && unquote(name);
  }

  tableOf({ source }: Relation): Table | undefined {
    if (source.kind === "rows") return this.tables.own;
    return source.kind === "table" ? this.tables.find(source.parts.map(unquote)) : undefined;
  }

  /** The innermost relation that goes by the last of these names. */
  relationNamed(qualifier: readonly Token[], scope: Scope): Relation | undefined {
    const [name = "", schema] = qualifier.map(unquote).reverse();
    for (const { relations } of outwards(scope)) {
      const named = relations.filter((relation) => sameName(this.nameOf(relation), name));
      const inSchema = named.find((relation) => schema && sameName(this.tableOf(relation)?.schema, schema));
      if (named.length > 0) return inSchema ?? named[0];
    }
    return undefined;
  }

  columnsOf(relation: Relation): Columns {
    return this.once(relation, () => {
      const { source } = relation;
      const table = this.tableOf(relation);
      let columns = table ? { list: columnsOfTable(table), isComplete: table.columns.length > 0 } : UNKNOWN;
      if (source.kind === "query") columns = this.outputsOf(source.query);
      if (source.kind === "cte") columns = renamed(this.outputsOf(source.cte.query), source.cte.columnNames);
      return renamed(columns, relation.columnNames);
    });
  }

  /** The names that a select list gives, which its later clauses can use. */
  aliasesOf(scope: Scope): readonly ScopeColumn[] {
    return this.once(scope.outputs, () => {
      const named = [...scope.outputs, ...(scope.first?.outputs ?? [])].filter(
        (output) => output.kind === "named" && output.name !== output.reference?.parts.at(-1),
      );
      return { list: named.flatMap((output) => this.columnsFrom(output, scope).list), isComplete: true };
    }).list;
  }

  resolve({ parts, scope, clause }: Reference): ResolvedColumn | undefined {
    const name = unquote(parts.at(-1)!);
    const pick = (columns: readonly ScopeColumn[], relation?: Relation): ResolvedColumn | undefined => {
      const column = this.columnNamed(name, columns);
      return column && { column, relation };
    };
    if (parts.length > 1) {
      const relation = this.relationNamed(parts.slice(0, -1), scope);
      return relation && pick(this.columnsOf(relation).list, relation);
    }
    const alias = clause === "select" ? undefined : pick(this.aliasesOf(scope));
    const preferred = clause === "order" ? (alias ?? pick(this.outputsOf(scope.first).list)) : undefined;
    if (preferred) return preferred;
    for (const around of outwards(scope)) {
      for (const relation of around.relations) {
        const found = pick(this.columnsOf(relation).list, relation);
        if (found) return found;
      }
      if (alias) return alias;
    }
    return undefined;
  }

  /** Where no column has a name, some engines take an alias from earlier in a select list, or in one around it. */
  earlierAlias({ parts: [token], scope, start }: Reference): ScopeColumn | undefined {
    return outwards(scope)
      .map((around) => token && this.columnNamed(unquote(token), this.aliasesOf(around)))
      .find((alias) => alias?.definition !== undefined && alias.definition.start < start);
  }

  private columnNamed(name: string, columns: readonly ScopeColumn[]): ScopeColumn | undefined {
    const index = cached(this.indexes, columns, () => groupBy(columns, (each) => each.name.toLowerCase()));
    const alike = index.get(name.toLowerCase());
    return alike?.find((each) => each.name === name) ?? alike?.[0];
  }

  private outputsOf(scope: Scope | undefined): Columns {
    if (!scope) return UNKNOWN;
    return this.once(scope, () => {
      const all = scope.outputs.map((output) => this.columnsFrom(output, scope));
      // One of each name, or stars on stars would double the list at every level.
      const list = [...new Map(all.flatMap((each) => each.list).map((column) => [column.name, column])).values()];
      return { list, isComplete: !scope.isOpen && all.every((each) => each.isComplete) };
    });
  }

  private columnsFrom(output: Output, scope: Scope): Columns {
    if (output.kind === "unnamed") return UNKNOWN;
    if (output.kind === "named") {
      const source = output.reference && this.resolve(output.reference)?.column;
      const isRenamed = output.name !== output.reference?.parts.at(-1);
      const name = isRenamed || !source ? unquote(output.name) : source.name;
      return {
        list: [{ name, origin: source?.origin, definition: isRenamed ? output.name : source?.definition }],
        isComplete: true,
      };
    }
    const relations = output.qualifier.length > 0 ? [this.relationNamed(output.qualifier, scope)] : scope.relations;
    const all = relations.map((relation) => (relation ? this.columnsOf(relation) : UNKNOWN));
    const isKept = ({ name }: ScopeColumn): boolean => !output.except.some((token) => sameName(unquote(token), name));
    return { list: all.flatMap((each) => each.list).filter(isKept), isComplete: all.every((each) => each.isComplete) };
  }

  /** Something that is made of itself, as a recursive query can be, has unknown columns while it is worked out. */
  private once(key: object, work: () => Columns): Columns {
    if (!this.known.has(key) && this.depth < LIMITS.sqlNesting) {
      this.known.set(key, UNKNOWN);
      this.depth++;
      this.known.set(key, work());
      this.depth--;
    }
    return this.known.get(key) ?? UNKNOWN;
  }
}

/** The innermost is first. */
export function ctesInSight(innermost: Cte | undefined): Cte[] {
  const ctes: Cte[] = [];
  for (let cte = innermost; cte; cte = cte.earlier) ctes.push(cte);
  return ctes;
}

export function outwards(scope: Scope): Scope[] {
  const scopes: Scope[] = [];
  for (let around: Scope | undefined = scope; around; around = around.parent) scopes.push(around);
  return scopes;
}

/** A list of names, as in `t(a, b)`, renames columns by position. */
function renamed(columns: Columns, names: readonly Token[]): Columns {
  if (names.length === 0) return columns;
  // A column with no name is missing from the list, so positions can be trusted only in a complete one.
  const sources = columns.isComplete ? columns.list : [];
  const given = names.map((name, index) => ({ name: unquote(name), origin: sources[index]?.origin, definition: name }));
  return { list: [...given, ...sources.slice(names.length)], isComplete: columns.isComplete };
}
