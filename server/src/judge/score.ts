import Big from "big.js";
import type { Dataset, Rule } from "../language/model/types";
import { roundedQuotient, sumOf } from "./decimals";
import type { Measurement, Outcome } from "./types";

/** A score is shown only to those who use it: "score 100" beside a failed rule would mislead the others. */
export function usesScore({ minScore, rules }: Dataset): boolean {
  return minScore !== undefined || rules.some(({ isWeighted }) => isWeighted);
}

export function deductionOf({ points, per }: Rule, outcome: Outcome, { failed, tested }: Measurement): number {
  if (outcome !== "warn" && outcome !== "fail") return 0;
  if (failed === null || !tested) return Number(points);
  // The share and `per` are both multiplied by the tested rows, so that nothing is rounded before the end.
  const share = new Big(failed).times(100);
  const step = new Big(per).times(tested);
  return share.lt(step) ? 0 : roundedQuotient(share.times(points), step).toNumber();
}

export function scoreOf(
  results: readonly { readonly outcome: Outcome; readonly deduction: number }[],
  isEmpty: boolean,
): number | null {
  if (isEmpty || results.some(({ outcome }) => outcome === "error")) return null;
  return Math.max(0, new Big(100).minus(sumOf(results.map(({ deduction }) => deduction))).toNumber());
}
