import type { LastSeen, Outcome } from "../../../server/src/protocol/runs";
import { OUTCOMES } from "../shared/outcomes";

export const OUTCOME_COLOURS: Readonly<Partial<Record<Outcome, string>>> = {
  error: "testing.iconErrored",
  fail: "testing.iconFailed",
  warn: "list.warningForeground",
  no_data: "list.warningForeground",
  pass: "testing.iconPassed",
};

export function outcomeText({ outcome, summary, isStale }: LastSeen): string {
  return [OUTCOMES[outcome].word, summary, isStale && "changed since"].filter(Boolean).join(" · ");
}
