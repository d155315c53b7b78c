import assert from "node:assert/strict";
import { Fingerprints } from "../../server/src/workspace/outcomes/fingerprint";
import { type Kept, LastOutcomes } from "../../server/src/workspace/outcomes/last-outcomes";
import { Standings } from "../../server/src/workspace/outcomes/standing";
import { ProjectBuilder } from "../../server/src/project/project";
import type { Outcome } from "../../server/src/protocol/runs";
import { TestProject } from "../support/project";

const RULES = "dataset orders\n  file: a.csv\n  rule positive\n    expect: amount > 0\n";
const ID = "orders.positive";

describe("results that arrive out of order", () => {
  const model = new ProjectBuilder().build(new Map([["rules.dqrule", RULES]]));
  const [dataset] = model.datasets;
  let outcomes: LastOutcomes;
  let fingerprints: Fingerprints;
  beforeEach(async () => {
    const { root } = await TestProject.onSqlite("", {});
    [outcomes, fingerprints] = [new LastOutcomes(root), new Fingerprints(model, root)];
  });

  function kept(outcome: Outcome, date: string, at: number): Kept {
    const fingerprint = fingerprints.of(dataset.rules[0], date);
    return { outcome, date, at, fingerprint, summary: "2 rows", hasFailedRows: outcome === "fail", deduction: 0 };
  }

  function shown(): string[] {
    const standings = new Standings(outcomes, fingerprints);
    const both = [standings.ofRule(dataset.rules[0]), standings.ofDataset(dataset)];
    return both.map((last) => `${last?.outcome} ${last?.date} ${last?.summary}`);
  }

  it("keep the later run's, when a slow one ends after it", () => {
    outcomes.set(ID, kept("fail", "2026-03-02", 2));
    outcomes.set(ID, kept("pass", "2026-03-02", 1));
    outcomes.settle(ID, 1);
    assert.deepEqual(shown(), ["fail 2026-03-02 2 rows", "fail 2026-03-02 1 fail"]);
  });

  it("keep the current date's, beside an earlier date that was checked again and passed", () => {
    outcomes.set(ID, kept("fail", "2026-03-02", 1));
    outcomes.setRecheck(ID, kept("pass", "2026-03-01", 1));
    assert.deepEqual(shown(), ["fail 2026-03-02 2 rows", "fail 2026-03-02 1 fail"]);
  });

  it("show an earlier date that fails, until a whole run no longer finds it", () => {
    const failing = ["fail 2026-03-02 2 rows on 2026-03-01; pass on 2026-03-02", "fail 2026-03-02 1 fail"];
    outcomes.setRecheck(ID, kept("fail", "2026-03-01", 1));
    outcomes.set(ID, kept("pass", "2026-03-02", 1));
    outcomes.settle(ID, 1);
    assert.deepEqual(shown(), failing);
    outcomes.set(ID, kept("pass", "2026-03-02", 2));
    assert.deepEqual(shown(), failing);
    outcomes.settle(ID, 2);
    assert.deepEqual(shown(), ["pass 2026-03-02 2 rows", "pass 2026-03-02 1 pass"]);
  });
});
