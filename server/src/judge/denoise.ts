import type { Period } from "../base/time/period";
import type { Denoise, Rule } from "../language/model/types";

/** `rule` is undefined for a result that no rule gives, such as a dataset's `if_empty`. */
export function isDenoised(
  blocks: readonly Denoise[],
  as: "sample" | "baseline",
  id: string,
  rule: Rule | undefined,
  period: Period,
): boolean {
  return blocks.some(
    (block) =>
      block.active &&
      (as === "sample" ? block.asSample : block.asBaseline) &&
      block.dates.some(({ first, last }) => first <= period.day && period.day <= last) &&
      block.covers(id, rule),
  );
}
