import type { Denoise, Rule } from "../language/model/types";
import type { DataDate } from "../base/time/dates";

/** `rule` is undefined for a result that no rule gives, such as a dataset's `if_empty`. */
export function isDenoised(
  blocks: readonly Denoise[],
  as: "sample" | "baseline",
  id: string,
  rule: Rule | undefined,
  date: DataDate,
): boolean {
  return blocks.some(
    (block) =>
      block.active &&
      (as === "sample" ? block.asSample : block.asBaseline) &&
      block.dates.some(({ first, last }) => first <= date && date <= last) &&
      block.covers(id, rule),
  );
}
