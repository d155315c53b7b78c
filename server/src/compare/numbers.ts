import Big from "big.js";

/** The only text that equals a number, so `007` is not 7. */
const PLAIN_DECIMAL = /^-?(?:0|[1-9]\d*)(?:\.\d+)?$/;
const WITH_EXPONENT = /^-?\d+(?:\.\d+)?e[+-]?\d{1,3}$/i;

/** Drops the zeros that end a plain decimal's fraction. Other text stays as it is, and so equals no number. */
export function plainDecimal(text: string): string {
  if (!text.endsWith("0") || !PLAIN_DECIMAL.test(text)) return text;
  let end = text.length;
  if (text.includes(".")) {
    while (text[end - 1] === "0") end--;
    if (text[end - 1] === ".") end--;
  }
  const short = text.slice(0, end);
  return short === "-0" ? "0" : short;
}

/** A cell of a numeric column, which an engine may write with an exponent. */
export function exactNumber(cell: string): string {
  return plainDecimal(WITH_EXPONENT.test(cell) ? new Big(cell).toFixed() : cell);
}

/** A float is written in the fewest digits that name it. Past 2^53 those end in zeros that are not its value. */
export function floatNumber(cell: string): string {
  const value = Number(cell);
  return Number.isFinite(value) && Math.abs(value) > Number.MAX_SAFE_INTEGER
    ? BigInt(value).toString()
    : exactNumber(cell);
}

/** Whether two canonical cells are numbers that differ by no more than the tolerance. */
export function isWithin(own: string, other: string, tolerance: string): boolean {
  if (!PLAIN_DECIMAL.test(own) || !PLAIN_DECIMAL.test(other)) return false;
  const [a, b, most] = [Number(own), Number(other), Number(tolerance)];
  // Floats are many times faster, and decide unless they come within their own error of the edge.
  const margin = Math.abs(a - b) - most;
  if (Math.abs(margin) > (Math.abs(a) + Math.abs(b) + most) * 1e-14) return margin < 0;
  return new Big(own).minus(other).abs().lte(tolerance);
}
