import assert from "node:assert/strict";
import { deductionOf, scoreOf } from "../../server/src/judge/score";
import { failing, judged, number, ruleWith } from "./support";

describe("the numeric check", () => {
  const forms: [threshold: string, raised: string[], passed: string[]][] = [
    ["> 5", ["5.000000000000000000001"], ["5", "-6"]],
    [">= 5", ["5", "5.0"], ["4.999999999999999999999"]],
    ["< -1", ["-1.5"], ["-1", "0"]],
    ["<= 0.3", ["0.3"], ["0.30000000000000004"]],
    ["= 9007199254740993", ["9007199254740993"], ["9007199254740992"]],
    ["!= 9007199254740993", ["9007199254740992"], ["9007199254740993.00"]],
    ["outside 1..3", ["0.9", "3.1"], ["1", "3"]],
    ["between 1..3", ["1", "3"], ["0.9", "3.1"]],
  ];
  for (const [threshold, raised, passed] of forms) {
    it(`compares ${threshold} exactly`, () => {
      const outcomes = [...raised, ...passed].map(
        (value) => judged(`metric: sum(a) | fail: ${threshold}`, number(value)).outcome,
      );
      assert.deepEqual(outcomes, [...raised.map(() => "fail"), ...passed.map(() => "pass")]);
    });
  }

  const cases: [settings: string, measurement: ReturnType<typeof number>, outcome: string, message: string][] = [
    ["expect: a > 0", failing(3, 1000, 2), "fail", "3 of 1,000 rows fail; 2 are NULL"],
    ["expect: a > 0", failing(0, 2, 1), "warn", "0 of 2 rows fail; 1 is NULL"],
    ["expect: a > 0 | nulls: pass", failing(0, 2, 1), "pass", "0 of 2 rows fail; 1 is NULL"],
    ["expect: a > 0 | nulls: fail", failing(1, 2, 1), "fail", "1 of 2 rows fails; 1 of them is NULL"],
    ["expect: a > 0 | warn: > 0%", failing(3, 2_000_000), "warn", "3 of 2,000,000 rows fail, 0.00015% (warn > 0%)"],
    ["expect: a > 0 | fail: > 7%", failing(7, 100), "pass", "7 of 100 rows fail, 7%"],
    ["expect: a > 0 | fail: > 7%", failing(7001, 100_000), "fail", "7,001 of 100,000 rows fail, 7.001% (fail > 7%)"],
    ["expect: a > 0 | fail: >= 100%", failing(9999, 10_000), "pass", "9,999 of 10,000 rows fail, 99.99%"],
    ["expect: a > 0 | warn: > 0 | fail: > 200", failing(250, 300), "fail", "250 of 300 rows fail (fail > 200)"],
    ["expect: a > 0 | fail: > 1%", failing(0, 0), "no_data", "no rows to test"],
    ["failed_rows: SELECT 1", failing(1, null), "fail", "1 row fails"],
    [
      "failed_rows: SELECT 1 | tested_rows: SELECT 0 | fail: > 5%",
      failing(2, 0),
      "fail",
      "2 of 0 rows fail (fail > 5%)",
    ],
    ["metric: avg(a) | fail: > 1", number(null), "no_data", "the metric is NULL"],
    ["metric: count(*) | fail: < 1", number(0, "rows"), "fail", "0 rows (fail < 1)"],
    ["use: freshness(a) | fail: > 24h", number(90_000, "seconds"), "fail", "newest value is 25h old (fail > 24h)"],
    ["use: freshness(a) | fail: > 7d", number(273_660, "seconds"), "pass", "newest value is 3d 4h old"],
  ];
  for (const [settings, measurement, outcome, message] of cases) {
    it(`says "${message}" for ${settings}`, () => {
      assert.deepEqual(judged(settings, measurement), { outcome, message, comparisons: [] });
    });
  }

  it("lets a measure's own verdict stand, with its notes", () => {
    const measurement = {
      ...number(null),
      notes: ["2 later values ignored"],
      verdict: { outcome: "fail", message: "a has no value" },
    } as const;
    const { outcome, message } = judged("use: freshness(a) | fail: > 1h", measurement);
    assert.deepEqual([outcome, message], ["fail", "a has no value; 2 later values ignored"]);
  });
});

describe("the score", () => {
  const cases: [settings: string, failed: number, tested: number | null, deduction: number][] = [
    ["points: 1", 9, 1000, 0],
    ["points: 1", 10, 1000, 1],
    ["points: 1", 24, 1000, 2],
    ["points: 1", 25, 1000, 3],
    ["points: 10", 9, 1000, 0],
    ["points: 3 | per: 2%", 1, 3, 50],
    // In floating point, 0.35 / 0.1 is just under 3.5.
    ["per: 0.1%", 35, 10_000, 4],
    ["points: 2.5", 7, null, 2.5],
  ];
  for (const [settings, failed, tested, deduction] of cases) {
    it(`deducts ${deduction} for ${failed} of ${tested} with ${settings}`, () => {
      assert.equal(deductionOf(ruleWith(`expect: a > 0 | ${settings}`), "warn", { failed, tested }), deduction);
    });
  }

  it("deducts only for warn and fail", () => {
    const deductions = (["pass", "no_data", "fail"] as const).map((outcome) =>
      deductionOf(ruleWith("expect: a > 0"), outcome, failing(5, 100)),
    );
    assert.deepEqual(deductions, [0, 0, 5]);
  });

  it("adds exactly, stops at 0, and is null after an error or with no rows", () => {
    const failed = (...deductions: number[]) =>
      deductions.map((deduction) => ({ outcome: "fail" as const, deduction }));
    assert.equal(scoreOf(failed(0.1, 0.2, 33.3), false), 66.4);
    assert.equal(scoreOf(failed(60, 60), false), 0);
    assert.equal(scoreOf([{ outcome: "error", deduction: 0 }], false), null);
    assert.equal(scoreOf([], true), null);
  });
});
