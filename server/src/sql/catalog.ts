export type TypeKind =
  | "integer"
  | "decimal"
  | "float"
  | "text"
  | "boolean"
  | "date"
  /** With no zone. */
  | "timestamp"
  | "timestamptz"
  | "time"
  | "json"
  | "binary"
  /** Anything else, and a SQLite column that declares no type. */
  | "other";

export interface Column {
  readonly name: string;
  /** In the engine's own words, as `numeric(10,2)`. */
  readonly type: string;
  readonly kind: TypeKind;
}

export interface TableRef {
  /** Only on an engine whose names can reach another catalog. */
  readonly catalog?: string;
  readonly schema?: string;
  readonly name: string;
}

export interface ForeignKey {
  readonly columns: readonly string[];
  readonly table: TableRef;
  readonly to: readonly string[];
}

export interface Table extends TableRef {
  readonly isView: boolean;
  readonly columns: readonly Column[];
  readonly primaryKey: readonly string[];
  readonly foreignKeys: readonly ForeignKey[];
  /** A file with no rows to learn types from, or a glob with no files. SQL that assumes types may fail on it. */
  readonly typeless?: true;
  /** On a glob, the last column: it is not in the data, and names the file that each row came from. */
  readonly fileColumn?: string;
}

/** Plain data, so that it can cross a process and be cached as JSON. */
export interface Catalog {
  /** Where unqualified names are looked for, in order. Empty when tables have no schema. */
  readonly defaultSchemas: readonly string[];
  readonly tables: readonly Table[];
}

export function isNumeric(kind: TypeKind | undefined): boolean {
  return kind === "integer" || kind === "decimal" || kind === "float";
}

export function isTemporal(kind: TypeKind | undefined): boolean {
  return kind === "date" || kind === "timestamp" || kind === "timestamptz";
}
