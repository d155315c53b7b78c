import { countBefore } from "./groups";

/** Both count from 0. */
export interface Position {
  readonly line: number;
  readonly character: number;
}

/** Converts between offsets and line positions in one text. */
export class LineIndex {
  private readonly starts: number[] = [0];

  constructor(private readonly text: string) {
    for (const lineEnd of text.matchAll(/\r\n?|\n/g)) this.starts.push(lineEnd.index + lineEnd[0].length);
  }

  positionAt(offset: number): Position {
    const line = Math.max(0, countBefore(this.starts, (start) => start <= offset) - 1);
    return { line, character: offset - this.starts[line]! };
  }

  offsetAt({ line, character }: Position): number {
    const start = this.starts[line];
    if (start === undefined) return this.text.length;
    return Math.min(start + character, this.starts[line + 1] ?? this.text.length);
  }
}
