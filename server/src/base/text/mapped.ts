import { countBefore } from "./groups";
import type { Location } from "./location";

/** A stretch of text and the place it came from. A verbatim piece maps character by character, any other as a whole. */
export interface Piece {
  readonly at: number;
  readonly length: number;
  readonly origin: Location;
  readonly verbatim: boolean;
}

/** Text that remembers where in the rule files each part of it was written. */
export class MappedText {
  constructor(
    readonly text: string,
    readonly pieces: readonly Piece[] = [],
  ) {}

  static verbatim(text: string, file: string, start: number): MappedText {
    const origin = { file, start, end: start + text.length };
    return new MappedText(text, [{ at: 0, length: text.length, origin, verbatim: true }]);
  }

  /** Generated text that stands for what is written at `origin`, such as an expanded variable. */
  static standingFor(text: string, origin: Location | undefined): MappedText {
    return new MappedText(text, origin ? [{ at: 0, length: text.length, origin, verbatim: false }] : []);
  }

  static join(parts: readonly (MappedText | string)[], separator = ""): MappedText {
    const pieces: Piece[] = [];
    let text = "";
    parts.forEach((part, index) => {
      if (index > 0) text += separator;
      if (typeof part !== "string") {
        for (const piece of part.pieces) pieces.push({ ...piece, at: piece.at + text.length });
      }
      text += typeof part === "string" ? part : part.text;
    });
    return new MappedText(text, pieces);
  }

  slice(start: number, end = this.text.length): MappedText {
    const text = this.text.slice(start, end);
    // The line break between two pieces belongs to neither, so white space takes its place from those that it touches.
    const isBlank = text.trim() === "";
    const pieces: Piece[] = [];
    for (let index = this.pieceIndexAt(start); index < this.pieces.length; index++) {
      const piece = this.pieces[index]!;
      if (piece.at > end) break;
      const from = Math.max(start, piece.at);
      const to = Math.min(end, piece.at + piece.length);
      if (from > to || (from === to && !isBlank)) continue;
      const shift = piece.origin.start - piece.at;
      const origin = piece.verbatim ? { file: piece.origin.file, start: from + shift, end: to + shift } : piece.origin;
      pieces.push({ at: from - start, length: to - from, origin, verbatim: piece.verbatim });
    }
    return new MappedText(text, pieces);
  }

  trim(): MappedText {
    const start = this.text.length - this.text.trimStart().length;
    return this.slice(start, Math.max(start, this.text.trimEnd().length));
  }

  /** Where a stretch of this text was written; undefined when all of it is generated. */
  locate(start = 0, end = this.text.length): Location | undefined {
    const { pieces } = this.slice(start, end);
    const first = pieces[0]?.origin;
    const last = pieces.at(-1)?.origin;
    if (!first || !last) return undefined;
    return last.file === first.file && last.end >= first.end ? { ...first, end: last.end } : first;
  }

  /** The offset in this text of a place in a file, if that place is written here verbatim. */
  offsetOf(file: string, offset: number): number | undefined {
    const piece = this.pieces.find(
      ({ origin, verbatim }) => verbatim && origin.file === file && origin.start <= offset && offset <= origin.end,
    );
    return piece && piece.at + offset - piece.origin.start;
  }

  /** The first piece that reaches `offset`. */
  private pieceIndexAt(offset: number): number {
    const low = countBefore(this.pieces, ({ at, length }) => at + length < offset);
    return low;
  }
}

/** A template literal that keeps the origins of its mapped parts. */
export function mapped(literals: TemplateStringsArray, ...parts: readonly (MappedText | string)[]): MappedText {
  const all: (MappedText | string)[] = [];
  literals.forEach((literal, index) => all.push(literal, parts[index] ?? ""));
  return MappedText.join(all);
}
