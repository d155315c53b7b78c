import { isLosslessNumber, stringify } from "lossless-json";
import type { Cell, Row } from "../engine";
import { malformed, type Origin } from "./place";
import type { Part } from "./part";
import type { Survey } from "./values/survey";

export interface NumberedValue {
  readonly line: number;
  readonly value: unknown;
}

type Batches = AsyncIterable<readonly NumberedValue[]> | Iterable<readonly NumberedValue[]>;

/** Surveys rows that are objects, from JSON or from a program. `read` is called once more to load them. */
export async function surveyObjects(
  origin: Origin,
  read: (signal: AbortSignal) => Batches,
  survey: Survey,
  signal: AbortSignal,
): Promise<Part> {
  const indexes = new Map<string, number>();
  const indexOf = (key: string): number =>
    indexes.get(key) ?? indexes.set(key, survey.indexOf(key.trim() || "column")).get(key)!;
  for await (const batch of read(signal)) {
    for (const { line, value: object } of batch) {
      if (!isNested(object) || Array.isArray(object)) throw malformed({ origin, line }, "a row must be an object.");
      const seen = new Set<number>();
      for (const [key, value] of Object.entries(object)) {
        const index = indexOf(key);
        if (seen.has(index)) throw malformed({ origin, line }, `two keys name the column ${key}.`);
        seen.add(index);
        const [profile, cell] = [survey.columns[index]!, survey.valueOf(cellOf(value))];
        if (cell === null) continue;
        profile.hasNumber ||= typeof value === "number" || typeof value === "bigint" || isLosslessNumber(value);
        profile.hasNesting ||= isNested(value);
        profile.add(cell, origin, line);
      }
      survey.rows++;
    }
  }
  const rowOf = ({ value: object }: NumberedValue): Row => {
    const row: Cell[] = [];
    for (const [key, value] of Object.entries(object as object)) {
      const index = indexOf(key);
      row[index] = survey.columns[index]?.hasNesting ? jsonOf(value) : cellOf(value);
    }
    return row;
  };
  return {
    label: origin.label,
    async *rows(signal) {
      for await (const batch of read(signal)) yield batch.map(rowOf);
    },
  };
}

function isNested(value: unknown): value is object {
  if (typeof value !== "object" || value === null) return false;
  return (
    Array.isArray(value) ||
    [Object.prototype, null].includes(Object.getPrototypeOf(value) as object) ||
    String(value) === "[object Object]"
  );
}

function jsonOf(value: unknown): Cell {
  return value === null ? null : (stringify(value) ?? null);
}

function cellOf(value: unknown): Cell {
  if (value === null || value === undefined) return null;
  if (value instanceof Date) return Number.isNaN(value.getTime()) ? "Invalid Date" : value.toISOString();
  return isNested(value) ? jsonOf(value) : String(value);
}
