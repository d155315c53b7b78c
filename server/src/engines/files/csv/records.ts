import { LIMITS } from "../../../base/limits";
import { escapePattern } from "../../../dialects/regex/translate";
import { MalformedFile, type Origin } from "../place";

export interface CsvDialect {
  readonly delim: string;
  /** Empty when fields are never quoted. */
  readonly quote: string;
  readonly escape: string;
}

export interface CsvRecord {
  /** Where it starts. */
  readonly line: number;
  readonly cells: string[];
  /** Empty at the end of the file. */
  readonly newline: string;
  readonly length: number;
  /** It has a quote that RFC 4180 would not allow, which readers take in different ways. */
  readonly isLoose: boolean;
}

/**
 * Splits text into records, block by block. It is ours because a survey has to leave and resume it at any row, to pass
 * over those that one regular expression shows to be well formed.
 */
export class RecordReader {
  /** Of the next record. */
  line = 1;
  private text = "";
  private at = 0;
  private readonly bare: RegExp;
  private readonly opening: RegExp | undefined;
  private readonly ending: RegExp;

  constructor(
    private readonly dialect: CsvDialect,
    private readonly origin: Origin,
  ) {
    const [delim, quote] = [escapePattern(dialect.delim), escapePattern(dialect.quote)];
    const padding = dialect.delim === " " ? "" : " *";
    this.bare = new RegExp(`${delim}|[\\r\\n]|$`, "g");
    this.opening = quote ? new RegExp(padding + quote, "y") : undefined;
    this.ending = new RegExp(`${padding}(${delim}|\\r\\n?|\\n|$)`, "y");
  }

  /** False while a quoted field runs on from an earlier block. */
  get isBetweenRecords(): boolean {
    return this.at === this.text.length;
  }

  /** The line that the next block will start on. */
  get nextBlockLine(): number {
    return this.line + lineBreaks(this.text.slice(this.at));
  }

  feed(lines: string): void {
    if (this.text.length - this.at > LIMITS.fileRowBytes) this.end();
    this.text = this.text.slice(this.at) + lines;
    this.at = 0;
  }

  end(): void {
    if (!this.isBetweenRecords) throw this.badQuote("a quote opens in this row and is never closed.");
  }

  /** Passes over the lines that a sticky expression matches, and counts them. */
  skim(row: RegExp): number {
    let lines = 0;
    for (row.lastIndex = this.at; row.test(this.text); lines++) this.at = row.lastIndex;
    this.line += lines;
    return lines;
  }

  /** The next record past so many lines that is no comment. Undefined when the text that was fed holds no whole one. */
  nextAfter(lines: number, comment: string | undefined): CsvRecord | undefined {
    for (; !this.isBetweenRecords; this.line++) {
      if (this.line > lines && !(comment && this.text.startsWith(comment, this.at))) return this.split();
      this.at += /^[^\r\n]*(\r\n?|\n)?/.exec(this.text.slice(this.at))?.[0].length ?? 0;
    }
    return undefined;
  }

  private split(): CsvRecord | undefined {
    const { text, opening, bare, ending, dialect } = this;
    const cells: string[] = [];
    let [at, breaks, isLoose] = [this.at, 0, false];
    for (;;) {
      if (opening && ((opening.lastIndex = at), opening.test(text))) {
        const close = this.closingQuote(opening.lastIndex);
        if (close < 0) return undefined;
        const inner = text.slice(opening.lastIndex, close);
        cells.push(this.unescaped(inner));
        breaks += lineBreaks(inner);
        isLoose ||= text[at] === " " || text[close + 1] === " ";
        at = close + 1;
      } else {
        bare.lastIndex = at;
        const cell = text.slice(at, (at = bare.exec(text)!.index));
        isLoose ||= opening !== undefined && cell.includes(dialect.quote);
        cells.push(cell);
      }
      ending.lastIndex = at;
      const newline = ending.exec(text)?.[1];
      if (newline === undefined) throw this.badQuote("text follows the closing quote of a field.");
      at = ending.lastIndex;
      if (newline === dialect.delim) continue;
      const record = { line: this.line, cells, newline, length: at - this.at, isLoose };
      this.at = at;
      this.line += breaks + 1;
      return record;
    }
  }

  private closingQuote(from: number): number {
    const { text } = this;
    const { quote, escape } = this.dialect;
    for (let at = from; at < text.length; at++) {
      if (text[at] === escape && (text[at + 1] === quote || text[at + 1] === escape)) at++;
      else if (text[at] === quote) return at;
    }
    return -1;
  }

  private unescaped(inner: string): string {
    const { quote, escape } = this.dialect;
    if (!escape || !inner.includes(escape)) return inner;
    return inner
      .split(escape + escape)
      .map((piece) => piece.replaceAll(escape + quote, quote))
      .join(escape);
  }

  private badQuote(cause: string): Error {
    const hasBackslash = this.text.slice(this.at, this.at + 10_000).includes(`\\${this.dialect.quote}`);
    return new MalformedFile({ origin: this.origin, line: this.line }, cause, [
      hasBackslash ? "escape='\\'" : "quote=''",
    ]);
  }
}

function lineBreaks(text: string): number {
  return text.match(/\r\n?|\n/g)?.length ?? 0;
}
