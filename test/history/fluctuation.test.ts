import assert from "node:assert/strict";
import { Period } from "../../server/src/base/time/period";
import { daysBefore, judged, number } from "./support";

// 2028 is a leap year, so 1, 7 and 30 days before 1 March are 29 February, 23 February and 31 January.
const DATE = "2028-03-01";
const SAMPLES = Object.entries({
  "2028-01-30": "9999",
  "2028-01-31": "40",
  "2028-02-22": "70",
  "2028-02-23": "80",
  "2028-02-26": "100",
  "2028-02-29": "120",
  "2028-03-01": "5555",
  "2028-03-02": "7777",
}).map(([date, value]) => ({ period: Period.of(date), value }));

function fluctuation(settings: string, value: number | string, samples = SAMPLES) {
  return judged(`metric: count(*) | ${settings}`, number(value, "rows"), samples, DATE);
}

const after = (...values: (number | string | null)[]) => daysBefore(DATE, values);

describe("fluctuations", () => {
  const worked: [method: string, baseline: string, change: string, words: string][] = [
    ["day_1", "120", "-50", "down 50% on the 120 of the day before"],
    ["day_7", "80", "-25", "down 25% on the 80 of 7 days before"],
    ["day_30", "40", "50", "up 50% on the 40 of 30 days before"],
    ["previous_cycle", "120", "-50", "down 50% on the 120 of 2028-02-29"],
    // (80 + 100 + 120) / 3
    ["avg_7d", "100", "-40", "down 40% on the 7-day average of 100"],
    // (40 + 70 + 80 + 100 + 120) / 5 = 82, and 22 / 82 = 0.268292682926829...
    ["avg_30d", "82", "-26.829268292683", "down 27% on the 30-day average of 82"],
    // The deviation of 80, 100 and 120 is 20.
    ["variance_7d", "100", "-2", "2 deviations below the 7-day average of 100"],
    // The squares about 82 sum to 3,680, so the deviation is the root of 920, which is 30.3315017762.
    ["variance_30d", "82", "-0.725318520735", "0.73 deviations below the 30-day average of 82"],
  ];
  for (const [method, baseline, change, words] of worked) {
    it(`${method} works across month ends and gaps, and never uses its own day or a later one`, () => {
      const threshold = method.startsWith("variance") ? "> 0.5" : "> 10%";
      assert.deepEqual(fluctuation(`verify: ${method} | warn: ${threshold}`, 60), {
        outcome: "warn",
        message: `60 rows, ${words} (warn ${threshold})`,
        comparisons: [{ against: method, baseline, change }],
      });
    });
  }

  it("day_1_7_30 lets the worst of the three stand, among those that exist", () => {
    const settings = "verify: day_1_7_30 | warn: > 20% | fail: > 100%";
    const { outcome, message, comparisons } = fluctuation(settings, 100);
    assert.deepEqual([outcome, message], ["fail", "100 rows, up 150% on the 40 of 30 days before (fail > 100%)"]);
    assert.deepEqual(
      comparisons.map(({ against, change }) => `${against} ${change}`),
      ["day_1 -16.666666666667", "day_7 25", "day_30 150"],
    );
    const young = fluctuation(settings, 100, SAMPLES.slice(2));
    assert.deepEqual([young.outcome, young.comparisons.length], ["warn", 2]);
  });

  it("previous_cycle reaches over a gap of up to 400 days", () => {
    const outcomeAfter = (days: number) =>
      fluctuation("verify: previous_cycle | fail: > 1%", 2, after(1, ...Array(days - 1).fill(null))).outcome;
    assert.deepEqual([outcomeAfter(400), outcomeAfter(401)], ["fail", "no_data"]);
  });

  const edges: [
    settings: string,
    samples: (number | string)[],
    value: number | string,
    outcome: string,
    change: string,
  ][] = [
    ["day_1 | warn: > 7%", [100], 107, "pass", "7"],
    ["day_1 | warn: >= 7%", [100], 107, "warn", "7"],
    ["day_1 | warn: > 10%", ["0.1"], "0.11", "pass", "10"],
    ["day_1 | warn: > 0%", ["9007199254740992"], "9007199254740993", "warn", "0.0000000000000111022302463"],
    // The mean is 4/3, which no decimal holds; 2 is exactly half as much again.
    ["avg_7d | warn: > 50%", [1, 1, 2], 2, "pass", "50"],
    ["avg_7d | warn: >= 50%", [1, 1, 2], 2, "warn", "50"],
    ["day_1 | warn: > 10% | direction: up", [100], 50, "pass", "-50"],
    ["day_1 | warn: > 10% | direction: down", [100], 50, "warn", "-50"],
    ["day_1 | warn: > 10% | direction: down", [100], 150, "pass", "50"],
    ["day_1 | warn: > 10% | direction: up", [-100], -50, "warn", "50"],
    ["day_1 | fail: > 1000%", [0], 0, "pass", "0"],
    ["day_1 | fail: > 1000%", [0], 1, "fail", "Infinity"],
    ["avg_7d | fail: > 1000%", [-5, 5], -1, "fail", "-Infinity"],
    ["day_1 | fail: > 1% | direction: down", [0], 1, "pass", "Infinity"],
    ["variance_7d | fail: > 2", [80, 100, 120], 140, "pass", "2"],
    ["variance_7d | fail: >= 2", ["0.8", "1.0", "1.2"], "1.4", "fail", "2"],
    ["variance_7d | fail: > 1 | direction: up", [80, 100, 120], 0, "pass", "-5"],
    ["variance_7d | fail: > 99", ["0.1", "0.1", "0.1"], "0.1", "pass", "0"],
    ["variance_30d | fail: > 99", [5, 5, 5], 4, "fail", "-Infinity"],
  ];
  for (const [settings, samples, value, outcome, change] of edges) {
    it(`${value} after ${samples} is ${outcome} for ${settings}`, () => {
      const verdict = fluctuation(`verify: ${settings}`, value, after(...samples));
      assert.deepEqual([verdict.outcome, verdict.comparisons[0]!.change], [outcome, change]);
    });
  }

  it("says what is lacking when there is no baseline", () => {
    const lacking = (settings: string, ...samples: (number | null)[]) => {
      const { outcome, message } = fluctuation(`verify: ${settings}`, 60, after(...samples));
      return `${outcome}: ${message.replace("60 rows; no baseline yet: ", "")}`;
    };
    assert.equal(lacking("day_1 | fail: > 1%", 5, null), "no_data: no sample for 2028-02-29");
    assert.equal(lacking("day_1_7_30 | fail: > 1%"), "no_data: no sample for 2028-02-29, 2028-02-23 or 2028-01-31");
    assert.equal(lacking("avg_7d | fail: > 1%"), "no_data: no sample in the 7 days before");
    assert.equal(lacking("variance_7d | fail: > 1", 1, 2), "no_data: needs 3 samples in the 7 days before and has 2");
  });
});
