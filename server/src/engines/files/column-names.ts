import type { ReaderOptions } from "./options";

const WORDS = /[\p{L}\p{N}]+/gu;

/** A name for each column, trimmed and distinct. An unnamed one is `column` and its index, as in DuckDB. */
export function columnNames(header: readonly string[], options: ReaderOptions): string[] {
  const taken = new Set<string>();
  return header.map((cell, index) => {
    const tidy = options.header === false ? "" : cell.trim().replace(/\s+/g, " ").normalize();
    const written = options.normalize_names ? tidy.toLowerCase().match(WORDS)?.join("_") : tidy;
    const wanted = options.names?.[index] ?? (written || `column${index}`);
    let name = wanted;
    for (let copy = 1; taken.has(name.toLowerCase()); copy++) name = `${wanted}_${copy}`;
    taken.add(name.toLowerCase());
    return name;
  });
}
