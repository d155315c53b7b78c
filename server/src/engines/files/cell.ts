/** A cell whose format says more of it than its text does. */
export interface MarkedCell {
  /**
   * - `number`: stored as a number. Its text is plain, as `-1234.5` or `1e-7`, whatever the options say.
   * - `nested`: an object or a list. Its text is JSON.
   * - `error`: it should have a value and has none, as `#REF!` or a formula with no saved result.
   */
  readonly kind: "number" | "nested" | "error";
  readonly text: string;
}

/** What every format hands over. Text is as written, and a stored date or time is ISO text. Nullish is empty. */
export type SourceCell = MarkedCell | string | null | undefined;

export interface SourceRow {
  /** From 1. */
  readonly line: number;
  readonly cells: readonly SourceCell[];
}

export type Batches<T> = AsyncIterable<readonly T[]> | Iterable<readonly T[]>;

export function writtenText(cell: SourceCell): string {
  return typeof cell === "string" ? cell : (cell?.text ?? "");
}
