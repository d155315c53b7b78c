import assert from "node:assert/strict";
import { iconOf } from "../../client/src/testing/icons";
import type { LastSeen, Outcome, TestNode } from "../../server/src/protocol/runs";

function node(outcome?: Outcome, more: Partial<LastSeen> = {}, ...children: TestNode[]): TestNode {
  const rest = { summary: "", date: "2026-03-01", at: 1, hasFailedRows: false, isStale: false, ...more };
  const kind = children.length > 0 ? "dataset" : "rule";
  return { kind, id: "a", label: "a", children, last: outcome && { outcome, ...rest } };
}

const STALE = { isStale: true };

describe("a test's icon", () => {
  const CASES: Record<string, [TestNode, string | undefined]> = {
    "a rule that has not run": [node(), undefined],
    "a rule with no data": [node("no_data"), "skipped"],
    "a pass that is out of date": [node("pass", STALE), "skipped"],
    "a failure that is out of date": [node("fail", STALE), "skipped"],
    "a pass beside an inactive rule": [node("pass", {}, node("pass"), node("skipped")), "passed"],
    "a pass beside a rule with no data": [node("no_data", {}, node("pass"), node("no_data")), "skipped"],
    "a pass beside a rule that has not run": [node("pass", {}, node("pass"), node()), "skipped"],
    "a pass beside a changed failure": [node("fail", STALE, node("pass"), node("fail", STALE)), "skipped"],
    "a failure beside a changed pass": [node("fail", STALE, node("fail"), node("pass", STALE)), "failed"],
    "an empty dataset with a changed rule": [
      node("fail", { ...STALE, ownOutcome: "fail" }, node("pass", STALE)),
      "failed",
    ],
    "a low score beside an error": [node("fail", { ownOutcome: "fail" }, node("error")), "errored"],
  };
  for (const [title, [tested, icon]] of Object.entries(CASES)) {
    it(`is ${icon ?? "left out"} for ${title}`, () => assert.equal(iconOf(tested), icon));
  }
});
