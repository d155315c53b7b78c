import type { Range } from "./charsets";

const DIGITS = "0123456789abcdef";
/** The code points that take one to four bytes. */
const WIDTHS: readonly Range[] = [
  [0, 0x7f],
  [0x80, 0x7ff],
  [0x800, 0xffff],
  [0x10000, 0x10ffff],
];

function utf8Hex(point: number): string {
  return Buffer.from(String.fromCodePoint(point)).toString("hex");
}

/** A pattern for the hex numerals from one to another of the same length. */
function numeralsBetween(low: string, high: string): string {
  if (low === high) return low;
  const [first, last] = [parseInt(low.charAt(0), 16), parseInt(high.charAt(0), 16)];
  const [lowRest, highRest] = [low.slice(1), high.slice(1)];
  if (first === last) return low.charAt(0) + numeralsBetween(lowRest, highRest);
  const [zeros, fs] = ["0".repeat(lowRest.length), "f".repeat(lowRest.length)];
  const whole = DIGITS.slice(lowRest === zeros ? first : first + 1, highRest === fs ? last + 1 : last);
  const parts = [
    lowRest !== zeros && low.charAt(0) + numeralsBetween(lowRest, fs),
    whole && `[${whole}]${".".repeat(lowRest.length)}`,
    highRest !== fs && high.charAt(0) + numeralsBetween(zeros, highRest),
  ];
  return `(?:${parts.filter(Boolean).join("|")})`;
}

/** A pattern for one character of a set, as the hex digits of its UTF-8, which sort as the code points do. */
export function hexSet(ranges: readonly Range[]): string {
  const parts = ranges.flatMap(([first, last]) =>
    WIDTHS.filter(([least, most]) => first <= most && last >= least).map(([least, most]) =>
      numeralsBetween(utf8Hex(Math.max(first, least)), utf8Hex(Math.min(last, most))),
    ),
  );
  // No hex digit is an x, so an empty set matches nothing.
  return `(?:${parts.join("|") || "x"})`;
}
