/** Where a project's history is kept. Paths are relative to it, with forward slashes. */
export interface HistoryStore {
  /** A path as a message names it. The empty path is the store itself. */
  placeOf(path: string): string;
  /** The names in a folder. One that does not exist has none, but one that cannot be read is an error. */
  list(folder: string): Promise<string[]>;
  /** Undefined when there is no such file. */
  read(path: string): Promise<Buffer | undefined>;
  /** Readers see all of the text or none of it. */
  write(path: string, text: string): Promise<void>;
  /** As `write`, for rows of data, which only their owner may read. Their age counts from `savedMs`. */
  writeRows(path: string, text: string, savedMs: number): Promise<void>;
  /** Does nothing when there is no such file. */
  remove(path: string): Promise<void>;
  /** Removes the files in a folder that have such a name, and were written before a moment. */
  removeOlder(folder: string, names: RegExp, beforeMs: number): Promise<void>;
}
