import type { Outcome } from "../../../server/src/protocol/runs";

export { counted } from "../../../server/src/base/text/prose";

/** Worst first. */
export const OUTCOMES: Readonly<Record<Outcome, { readonly word: string; readonly icon: string }>> = {
  error: { word: "error", icon: "circle-slash" },
  fail: { word: "fail", icon: "error" },
  warn: { word: "warn", icon: "warning" },
  no_data: { word: "no data", icon: "question" },
  pass: { word: "pass", icon: "pass" },
  skipped: { word: "skipped", icon: "debug-step-over" },
};
