import { LosslessNumber, stringify } from "lossless-json";
import { cached } from "../../base/text/groups";
import type { Batches, SourceCell } from "./cell";
import type { Part } from "./part";
import { MalformedFile, type Origin } from "./place";
import type { Survey } from "./values/survey";

export interface NumberedValue {
  readonly line: number;
  readonly value: unknown;
}

/** Surveys rows that are objects, from JSON or from a program. `read` is called once more to load them. */
export async function surveyObjects(
  origin: Origin,
  read: (signal: AbortSignal) => Batches<NumberedValue>,
  survey: Survey,
  signal: AbortSignal,
): Promise<Part> {
  const indexes = new Map<string, number>();
  const indexOf = (key: string): number => cached(indexes, key, () => survey.indexOf(key.trim() || "column"));
  for await (const batch of read(signal)) {
    for (const { line, value: object } of batch) {
      if (!isNested(object) || Array.isArray(object))
        throw new MalformedFile({ origin, line }, "a row must be an object.");
      const seen = new Set<number>();
      for (const [key, value] of Object.entries(object)) {
        const index = indexOf(key);
        if (seen.has(index)) throw new MalformedFile({ origin, line }, `two keys name the column ${key}.`);
        seen.add(index);
        survey.add(index, cellOf(value), origin, line);
      }
      survey.rows++;
    }
  }
  const rowOf = ({ value: object }: NumberedValue): SourceCell[] => {
    const row: SourceCell[] = [];
    for (const [key, value] of Object.entries(object as object)) row[indexOf(key)] = cellOf(value);
    return row;
  };
  return {
    label: origin.label,
    columns: [...new Set(indexes.values())],
    async *rows(signal) {
      for await (const batch of read(signal)) yield batch.map(rowOf);
    },
  };
}

function isNumber(value: unknown): boolean {
  return typeof value === "number" || typeof value === "bigint" || value instanceof LosslessNumber;
}

/** An object with a text of its own, such as a date or a decimal, is a plain value. */
function isNested(value: unknown): value is object {
  if (typeof value !== "object" || value === null) return false;
  const { toString } = value as { toString: unknown };
  return Array.isArray(value) || typeof toString !== "function" || toString === Object.prototype.toString;
}

/** A program's date was never written as text, so it gets the spelling that the engines give an instant. */
function instantText(date: Date): string {
  return date
    .toISOString()
    .replace("T", " ")
    .replace(/\.?0*Z$/, "+00:00");
}

function cellOf(value: unknown): SourceCell {
  if (value === null || value === undefined) return null;
  if (value instanceof Date) return Number.isNaN(value.getTime()) ? "Invalid Date" : instantText(value);
  if (isNumber(value)) return { kind: "number", text: String(value) };
  return isNested(value) ? { kind: "nested", text: stringify(value) ?? "null" } : String(value);
}
