import type { Outcome } from "../../../server/src/protocol/runs";

/** Worst first. */
export const OUTCOMES: Readonly<Record<Outcome, { readonly word: string; readonly icon: string }>> = {
  error: { word: "error", icon: "circle-slash" },
  fail: { word: "fail", icon: "error" },
  warn: { word: "warn", icon: "warning" },
  no_data: { word: "no data", icon: "question" },
  pass: { word: "pass", icon: "pass" },
  skipped: { word: "skipped", icon: "debug-step-over" },
};

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}
