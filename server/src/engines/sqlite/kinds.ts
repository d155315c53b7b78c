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

export function declaredColumn(name: string, type: string): Column {
  return { name, type, kind: DECLARED.find(([pattern]) => pattern.test(type))?.[1] ?? "other" };
}

/** Types a result column that declares nothing by the storage classes of its first values. */
export function observedColumn(column: Column, classesSeen: number, sawEveryRow: boolean): Column {
  if (column.type !== "") return column;
  const { name } = column;
  switch (classesSeen & ~(1 << STORAGE.null)) {
    case 1 << STORAGE.integer:
      // A later row of the same expression may well have a fraction.
      return declaredColumn(name, sawEveryRow ? "INTEGER" : "NUMERIC");
    case 1 << STORAGE.float:
      return declaredColumn(name, "REAL");
    case (1 << STORAGE.integer) | (1 << STORAGE.float):
      return declaredColumn(name, "NUMERIC");
    case 1 << STORAGE.text:
      return declaredColumn(name, "TEXT");
    case 1 << STORAGE.blob:
      return declaredColumn(name, "BLOB");
    default:
      return column;
  }
}
