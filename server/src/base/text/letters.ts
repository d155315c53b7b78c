const IN_ASCII: Readonly<Record<string, string>> = { L: "A-Za-z", M: "", N: "0-9" };
const BEYOND_ASCII = /[^\0-\x7f]/;

/**
 * A pattern with `\p{L}`, `\p{M}` or `\p{N}` inside its classes. Each such class takes about a millisecond to compile,
 * which a small run notices, so they are compiled only once some text needs them.
 */
export class LetterPattern {
  readonly ascii: RegExp;
  private compiled: RegExp | undefined;

  constructor(
    private readonly source: string,
    private readonly flags = "",
  ) {
    this.ascii = new RegExp(
      source.replace(/\\p\{(\w)\}/g, (_, name: string) => IN_ASCII[name]!),
      flags,
    );
  }

  get unicode(): RegExp {
    return (this.compiled ??= new RegExp(this.source, `${this.flags}u`));
  }

  for(text: string): RegExp {
    return BEYOND_ASCII.test(text) ? this.unicode : this.ascii;
  }
}
