import type { Column, TypeKind } from "../../language/sql/catalog";
import { STORAGE } from "./wasm";

/** SQLite takes any words as a type. The first match wins, and the last five follow its own rules of affinity. */
const DECLARED: readonly (readonly [RegExp, TypeKind])[] = [
  [/^bool(ean)?\b/i, "boolean"],
  [/^(timestamptz|datetimeoffset)\b|^timestamp\b.*\bwith time zone/i, "timestamptz"],
  [/^(timestamp|(small)?datetime)/i, "timestamp"],
  [/^date\b/i, "date"],
  [/^time\b/i, "time"],
  [/^json\b/i, "json"],
  [/^(interval|point)\b/i, "other"],
  [/int/i, "integer"],
  [/char|clob|text|^string|^uuid/i, "text"],
  [/blob|binary|bytea/i, "binary"],
  [/real|floa|doub/i, "float"],
  [/^(num|dec|money)/i, "decimal"],
];

/** By the storage classes of a column's values, NULL aside, with one bit for each class. */
const OBSERVED: Readonly<Partial<Record<number, string>>> = {
  [1 << STORAGE.integer]: "INTEGER",
  [1 << STORAGE.float]: "REAL",
  [(1 << STORAGE.integer) | (1 << STORAGE.float)]: "NUMERIC",
  [1 << STORAGE.text]: "TEXT",
  [1 << STORAGE.blob]: "BLOB",
};

export function declaredColumn(name: string, type: string): Column {
  return { name, type, kind: DECLARED.find(([pattern]) => pattern.test(type))?.[1] ?? "other" };
}

/** Types a result column that declares nothing by the storage classes of its first values. */
export function observedColumn(column: Column, classesSeen: number, sawEveryRow: boolean): Column {
  const type = OBSERVED[classesSeen & ~(1 << STORAGE.null)];
  if (column.type !== "" || !type) return column;
  // A later row of the same expression may well have a fraction.
  return declaredColumn(column.name, type === "INTEGER" && !sawEveryRow ? "NUMERIC" : type);
}
