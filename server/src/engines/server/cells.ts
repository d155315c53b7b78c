/** `08:00:00.500` is `08:00:00.5`, and `08:00:00.000` is `08:00:00`. */
export function trimFraction(time: string): string {
  return time.replace(/(\.\d*[1-9])0+(?!\d)|\.0+(?!\d)/, "$1");
}

/** Engines write one float as `1e+20`, `1e20` or `1.0E20`. */
export function floatText(text: string): string {
  return String(Number(text));
}

export function bytesText(bytes: Buffer): string {
  return `\\x${bytes.toString("hex")}`;
}
