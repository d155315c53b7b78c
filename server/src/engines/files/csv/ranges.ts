import { isAscii, isUtf8 } from "node:buffer";
import { readSync } from "node:fs";
import { LIMITS } from "../../../base/limits";

const LINE_FEED = 10;
const OVERHANG = 4_096;
/** V8 makes and frees strings of this size at almost no cost, and larger ones at more than it takes to match them. */
const SLICE_BYTES = 32_000;

/** The lines of an open file that start at or after byte `from` and before byte `to`. */
export interface LineRange {
  readonly descriptor: number;
  readonly from: number;
  readonly to: number;
}

let scratch = Buffer.alloc(0);
let [source, row] = ["", /(?!)/y];

/** Good until the next call. Undefined if the last line is too long. */
export function readRange({ descriptor, from, to }: LineRange): Buffer | undefined {
  for (let overhang = OVERHANG; overhang < LIMITS.fileRowBytes * 2; overhang *= 2) {
    const wanted = to - from + overhang;
    if (scratch.length < wanted) scratch = Buffer.allocUnsafe(wanted);
    let length = 0;
    for (let count = 1; count > 0 && length < wanted; length += count) {
      count = readSync(descriptor, scratch, length, wanted - length, from - 1 + length);
    }
    const bytes = scratch.subarray(0, length);
    const start = bytes.indexOf(LINE_FEED) + 1;
    if (start === 0 || start > to - from) return bytes.subarray(0, 0);
    const end = bytes.indexOf(LINE_FEED, to - from) + 1;
    if (end > 0 || length < wanted) return bytes.subarray(start, end || length);
  }
  return undefined;
}

/** How many lines there are, if the pattern matches every one. */
export function skimRange(range: LineRange, pattern: string): number | undefined {
  if (pattern !== source) [source, row] = [pattern, new RegExp(pattern, "y")];
  const bytes = readRange(range);
  if (!bytes || bytes.includes(0)) return undefined;
  const encoding = isAscii(bytes) ? "latin1" : "utf8";
  if (encoding === "utf8" && !isUtf8(bytes)) return undefined;
  let lines = 0;
  for (let start = 0; start < bytes.length;) {
    const end = bytes.indexOf(LINE_FEED, start + SLICE_BYTES) + 1 || bytes.length;
    const text = bytes.toString(encoding, start, end);
    for (row.lastIndex = 0; row.lastIndex < text.length; lines++) if (!row.test(text)) return undefined;
    start = end;
  }
  return lines;
}
