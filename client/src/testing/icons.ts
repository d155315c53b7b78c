import type { Outcome, TestNode } from "../../../server/src/protocol/runs";

export type Icon = "passed" | "skipped" | "failed" | "errored";

/** VS Code ticks a block for one pass among skipped tests, so whatever ran and did not pass needs a cross. */
export const ICON_OF: Readonly<Record<Outcome, Icon>> = {
  pass: "passed",
  skipped: "skipped",
  no_data: "failed",
  warn: "failed",
  fail: "failed",
  error: "errored",
};

/** Those that share the cross of a failure, and are told from it by amber. */
export function isCaution(outcome: Outcome): boolean {
  return outcome === "warn" || outcome === "no_data";
}

/** The icon that VS Code gives a block whose tests have these. */
export function combined(icons: readonly (Icon | undefined)[]): Icon | undefined {
  return (["errored", "failed", "passed", "skipped"] as const).find((icon) => icons.includes(icon));
}

/** A result that is out of date counts as skipped. VS Code's own dimming leaves a tick green, and can miss the gutter. */
export function iconOf(node: TestNode): Icon | undefined {
  const { last, children } = node;
  if (!last) return undefined;
  const outcome = last.isStale ? last.ownOutcome : last.outcome;
  const icon = combined([ICON_OF[outcome ?? "skipped"], ...children.map(iconOf)]);
  return icon === "passed" && !isWhollyRun(node) ? "skipped" : icon;
}

function isWhollyRun({ last, children }: TestNode): boolean {
  return last !== undefined && !last.isStale && children.every(isWhollyRun);
}
