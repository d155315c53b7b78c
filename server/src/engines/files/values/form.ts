/** The most digits seen on each side of the decimal mark. */
export interface Digits {
  readonly whole: number;
  readonly fraction: number;
}

/** One way of writing values. A column is read in the first of the forms that take the most of its cells. */
export interface Form {
  readonly family: "number" | "date" | "time" | "boolean";
  /** Set where the same text means something else in another form. It is the option that chooses this one. */
  readonly choice?: string;
  /** What a column that can only be in this form tells of the others in its file. */
  readonly habit?: "point" | "comma" | "day first" | "month first" | "year first";
  /** It is chosen over a form with decimal commas, unless something in the file speaks for those. */
  readonly isPresumed?: boolean;
  /** Why such a cell has no value until one of these options is set. */
  readonly needs?: { readonly cause: string; readonly choices: readonly string[] };
  /** The column stays text, because a value would lose something, as the zeros of `007`. */
  readonly keepsText?: boolean;
  /** DuckDB's CSV reader takes such text exactly as it is meant. */
  readonly isNative?: boolean;
  /** Stricter forms. This one takes all their cells, with the same meaning. */
  readonly includes?: readonly Form[];
  readonly accepts: (text: string) => boolean;
  /** For numbers: the same form with a currency or a percent sign. */
  withUnit?(unit: string): Form;
  /** A regular expression that DuckDB can run, for all that is accepted. It may let through days that no month has. */
  shape(): string;
  /** For numbers. */
  digitsOf?(text: string): Digits;
  /** A regular expression for cells that are accepted and have no more digits than these. It may leave out rare ones. */
  pattern(digits: Digits): string;
  type(digits: Digits): string;
  /** SQL for a value that casts to the type, from SQL for the trimmed text. */
  read?(text: string): string;
}

export function wholeMatch(pattern: string): (text: string) => boolean {
  let regex: RegExp | undefined;
  return (text) => (regex ??= new RegExp(`^(?:${pattern})$`)).test(text);
}

export function anyCase(word: string): string {
  return word.replace(/[a-z]/gi, (letter) => `[${letter.toUpperCase()}${letter.toLowerCase()}]`);
}
