import Big from "big.js";

const KEPT_DIGITS = 12;
// Division rounds to a setting of the constructor, so this module has a constructor of its own.
const Rounding = Big();

export function sumOf(values: readonly Big.BigSource[]): Big {
  return values.reduce<Big>((sum, value) => sum.plus(value), new Big(0));
}

/** Keeps twelve decimals, or twelve digits of a tiny number. It is for showing: no outcome depends on it. */
export function quotient(dividend: Big, divisor: Big.BigSource): Big {
  Rounding.DP = KEPT_DIGITS + Math.max(0, new Big(divisor).e - dividend.e);
  return new Big(new Rounding(dividend).div(divisor).toFixed());
}

/** The square root of a quotient, to the same digits. */
export function rootOfQuotient(dividend: Big, divisor: Big): Big {
  const decimals = KEPT_DIGITS + Math.ceil(Math.max(0, divisor.e - dividend.e) / 2);
  Rounding.DP = 2 * decimals + 2;
  return new Big(new Rounding(dividend).div(divisor).sqrt().round(decimals).toFixed());
}

/** The whole number nearest to a positive quotient, with halves rounded up. */
export function roundedQuotient(dividend: Big, divisor: Big): Big {
  Rounding.DP = 0;
  return new Big(new Rounding(dividend).div(divisor).toFixed());
}
