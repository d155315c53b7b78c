import { median } from "../statistics";

/** A way to measure values on which their noise may be even: as they are, to the power of 2/3, or by logarithm. */
export interface Scale {
  to(value: number): number;
  from(scaled: number): number;
  /** How fast `to` grows at a value. */
  slope(value: number): number;
}

const PLAIN: Scale = { to: (value) => value, from: (scaled) => scaled, slope: () => 1 };

/** The power of 2/3 makes the noise of counts symmetric, and the logarithm suits totals that vary in proportion. */
export function scalesFor(values: readonly number[], step: number): Scale[] {
  // The offset keeps a day of zero from lying infinitely far away.
  const offset = Math.max(step / 2, median(values) / 50);
  if (offset === 0 || values.some((value) => value < 0)) return [PLAIN];
  const power: Scale = {
    to: (value) => Math.cbrt(value + offset) ** 2,
    from: (scaled) => Math.max(0, scaled) ** 1.5 - offset,
    slope: (value) => 2 / 3 / Math.cbrt(value + offset),
  };
  const logarithm: Scale = {
    to: (value) => Math.log(value + offset),
    from: (scaled) => Math.exp(scaled) - offset,
    slope: (value) => 1 / (value + offset),
  };
  return [PLAIN, power, logarithm];
}
