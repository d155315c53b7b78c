/** Turns a median absolute error into a standard deviation, for normal noise. */
const MAD_TO_DEVIATION = 1.4826;

export function median(values: readonly number[]): number {
  if (values.length === 0) return 0;
  // The lists are a few dozen long at most, where inserting beats the built-in sort several times over.
  const sorted = values.slice();
  for (let end = 1; end < sorted.length; end++) {
    const value = sorted[end]!;
    let at = end;
    for (; at > 0 && sorted[at - 1]! > value; at--) sorted[at] = sorted[at - 1]!;
    sorted[at] = value;
  }
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)]! + sorted[Math.ceil(middle)]!) / 2;
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function mean(values: readonly number[]): number {
  return values.length === 0 ? 0 : sum(values) / values.length;
}

export function sumOfSquares(values: readonly number[]): number {
  return values.reduce((total, value) => total + value * value, 0);
}

export function clamp(value: number, limit: number): number {
  return Math.max(-limit, Math.min(limit, value));
}

/** The standard deviation of errors around zero, unmoved by a minority of wild ones. */
export function typicalSize(errors: readonly number[]): number {
  return MAD_TO_DEVIATION * median(errors.map(Math.abs));
}
