/** The most digits seen on each side of the decimal mark. */
export interface Digits {
  readonly whole: number;
  readonly fraction: number;
}

/** One way of writing values. A column has the type of the first form that every one of its values is in. */
export interface Form {
  readonly family: "number" | "date" | "time" | "boolean";
  /** Set where the same text means something else in another form. It is the option that chooses this one. */
  readonly choice?: string;
  /** What a column that can only be in this form tells of the others in its file. */
  readonly habit?: "point" | "comma" | "day first" | "month first";
  /** DuckDB's CSV reader takes such text exactly as it is meant. */
  readonly isNative?: boolean;
  /** Forms that take every value of this one, with the same meaning. */
  readonly within?: readonly Form[];
  accepts(value: string): boolean;
  /** For numbers. */
  digitsOf?(value: string): Digits;
  /** A regular expression for values that are accepted and have no more digits than these. It may leave out rare ones. */
  pattern(digits: Digits): string;
  type(digits: Digits): string;
  /** SQL for a value that casts to the type, from SQL for the trimmed text. */
  read?(text: string): string;
}

export function wholeMatch(pattern: string): (value: string) => boolean {
  let regex: RegExp | undefined;
  return (value) => (regex ??= new RegExp(`^(?:${pattern})$`)).test(value);
}

export function escapePattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
}

export function anyCase(word: string): string {
  return word.replace(/[a-z]/gi, (letter) => `[${letter.toUpperCase()}${letter.toLowerCase()}]`);
}
