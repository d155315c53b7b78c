/** "a, b or c". */
export function listOf(words: readonly string[], conjunction: "or" | "and" = "or"): string {
  return words.length < 2 ? words.join("") : `${words.slice(0, -1).join(", ")} ${conjunction} ${words.at(-1)}`;
}

/** Groups the whole part of a plain decimal by thousands, without passing it through a float. */
export function grouped(value: number | string): string {
  return String(value).replace(/^-?\d{4,}/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
}

/** "1 row", "1,000 rows". */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${grouped(count)} ${count === 1 ? noun : plural}`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** "a, b and 7 more", for a list that may be long. `total` counts those that were not even given. */
export function someOf(words: readonly string[], most: number, total = words.length): string {
  return listOf(total > most ? [...words.slice(0, most), `${grouped(total - most)} more`] : words, "and");
}

/** A time-out as it would be written: "5m", "30s". */
export function durationOf(ms: number): string {
  return ms % 60_000 === 0 ? `${ms / 60_000}m` : `${ms / 1000}s`;
}
