import type { Threshold, Thresholds } from "../language/model/judging-types";
import { raises } from "../language/model/thresholds";
import type { Outcome } from "./types";

interface Raised {
  readonly outcome: "pass" | "warn" | "fail";
  /** For the end of a message: " (fail > 24h)", or nothing on a pass. */
  readonly reason: string;
}

/** `compareTo` gives the sign of what is judged, less one bound of a threshold. */
export function raisedBy(thresholds: Thresholds, compareTo: (bound: string, threshold: Threshold) => number): Raised {
  for (const outcome of ["fail", "warn"] as const) {
    const threshold = thresholds[outcome];
    if (threshold && raises(threshold, (bound) => compareTo(bound, threshold)))
      return { outcome, reason: ` (${outcome} ${threshold.text})` };
  }
  return { outcome: "pass", reason: "" };
}

export function boundsOf({ warn, fail }: Thresholds): string[] {
  return [warn?.bound, warn?.upper, fail?.bound, fail?.upper].filter((bound) => bound !== undefined);
}

export const WORST_FIRST: readonly Outcome[] = ["error", "fail", "warn", "no_data", "pass", "skipped"];

export function isWorse(outcome: Outcome, than: Outcome): boolean {
  return WORST_FIRST.indexOf(outcome) < WORST_FIRST.indexOf(than);
}

/** For `reduce`. Of two with one outcome, it keeps the first. */
export function worseOf<Judged extends { readonly outcome: Outcome }>(one: Judged, other: Judged): Judged {
  return isWorse(other.outcome, one.outcome) ? other : one;
}
