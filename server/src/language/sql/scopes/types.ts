import type { Span } from "../../../base/text/location";
import type { Token } from "../tokens";

/** One SELECT, or the row that a bare expression is about. */
export interface Scope {
  /** The scope whose relations a correlated name can reach. */
  readonly parent: Scope | undefined;
  readonly ctes: Cte | undefined;
  readonly relations: Relation[];
  readonly outputs: Output[];
  /** In a set operation, the SELECT that names the columns. */
  readonly first: Scope | undefined;
  /** It has something, such as a PIVOT or a lambda, that brings names which we cannot list. */
  isOpen: boolean;
}

/** One link in the chain of the common table expressions that are in sight, the innermost first. */
export interface Cte {
  readonly name: Token;
  readonly columnNames: readonly Token[];
  readonly earlier: Cte | undefined;
  query: Scope | undefined;
}

export type RelationSource =
  | { readonly kind: "table"; readonly parts: readonly Token[] }
  | { readonly kind: "cte"; readonly name: Token; readonly cte: Cte }
  | { readonly kind: "query"; readonly query: Scope | undefined }
  /** `${tableName}`, or the row of a bare expression. */
  | { readonly kind: "rows" }
  /** A table function, or a template's parameter. */
  | { readonly kind: "unknown"; readonly name?: Token };

export interface Relation {
  readonly source: RelationSource;
  readonly alias: Token | undefined;
  readonly columnNames: readonly Token[];
}

export type Output =
  | { readonly kind: "star"; readonly qualifier: readonly Token[]; readonly except: readonly Token[] }
  /** With `reference` when it is a plain column, whose type it then has. */
  | { readonly kind: "named"; readonly name: Token; readonly reference: Reference | undefined }
  | { readonly kind: "unnamed" };

export type Clause = "select" | "from" | "on" | "using" | "where" | "group" | "having" | "order" | "other";

/** A name, or several joined by dots, with the part it plays. */
export interface Reference extends Span {
  /** `star` is the `a` of `a.*`. `word` stands where no operand can, as an alias, a type or a keyword does. */
  readonly role: "column" | "table" | "star" | "function" | "word";
  readonly parts: readonly Token[];
  readonly scope: Scope;
  readonly clause: Clause;
  readonly previous: Token | undefined;
  /** For a table, the relation that it makes. In a join's condition, the one being joined. */
  readonly relation?: Relation;
}

export interface SqlOutline {
  readonly scopes: readonly Scope[];
  readonly ctes: readonly Cte[];
  readonly references: readonly Reference[];
}
