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

/** The square root of a quotient, to twelve digits. */
export function rootOfQuotient(dividend: Big, divisor: Big): Big {
  // The root is taken of a number near 1, which a float holds whatever the size of the two.
  const half = Math.trunc((dividend.e - divisor.e) / 2);
  const near = dividend.times(`1e${-divisor.e - 2 * half}`).toNumber() / divisor.times(`1e${-divisor.e}`).toNumber();
  return new Big(Math.sqrt(near)).prec(KEPT_DIGITS).times(`1e${half}`);
}

/** The whole number nearest to a positive quotient, with halves rounded up. */
export function roundedQuotient(dividend: Big, divisor: Big): Big {
  Rounding.DP = 0;
  return new Big(new Rounding(dividend).div(divisor).toFixed());
}
