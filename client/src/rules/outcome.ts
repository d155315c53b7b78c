import type { LastSeen, Outcome } from "../../../server/src/protocol/runs";
import { OUTCOMES } from "../shared/outcomes";

export const OUTCOME_COLOURS: Readonly<Partial<Record<Outcome, string>>> = {
  error: "testing.iconErrored",
  fail: "testing.iconFailed",
  warn: "editorWarning.foreground",
  no_data: "editorWarning.foreground",
  pass: "testing.iconPassed",
};

export function outcomeText({ outcome, summary, date, outcomeDate = date, isStale }: LastSeen): string {
  if (isStale) return "changed since its last run";
  return [OUTCOMES[outcome].word, summary, outcomeDate === date && date].filter(Boolean).join(" · ");
}
