// The library's types name these, and are declared one file at a time, so this file imports nothing.
export const DIALECT_NAMES = ["sqlite", "duckdb", "postgres", "mysql", "trino"] as const;
export type DialectName = (typeof DIALECT_NAMES)[number];

/** The SQL of the datasets that have no connection: files, folders and a program's rows. */
export const FILE_DIALECT: DialectName = "duckdb";
