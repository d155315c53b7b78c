import assert from "node:assert/strict";
import fc from "fast-check";
import { dynamic, scoreOf, threeSigma } from "../../bench/dynamic/score";
import { FAMILIES } from "../../bench/dynamic/series";
import { Period } from "../../server/src/base/time/period";
import { judge } from "../../server/src/judge/judge";
import { daysBefore, number, ruleWith } from "./support";

const DATE = "2026-03-01";
const RULES = Object.fromEntries(
  ["low", "medium", "high"].map((level) => [
    level,
    ruleWith(`metric: sum(a) | verify: dynamic | sensitivity: ${level}`),
  ]),
);
// Eleven values, so that they do not repeat with the week. Their deviation is about 10.
const NOISE = [3, -12, 9, -4, 16, -8, 0, -15, 7, 11, -7];

function series(length: number, valueOn: (day: number) => number = () => 1000): number[] {
  return Array.from({ length }, (_, day) => valueOn(day) + NOISE[day % NOISE.length]!);
}

function verdict(earlier: readonly (number | string | null)[], value: number | string, sensitivity = "medium") {
  const { outcome, message, comparisons } = judge(
    RULES[sensitivity]!,
    number(value),
    Period.of(DATE),
    daysBefore(DATE, earlier),
  );
  const [centre, low, high] = [comparisons[0]?.baseline, comparisons[0]?.low, comparisons[0]?.high].map(Number) as [
    number,
    number,
    number,
  ];
  return { outcome, message, centre, low, high, width: high - low };
}

describe("dynamic thresholds", () => {
  it("need 21 samples", () => {
    assert.equal(verdict(series(20), 1000).message, "1,000; no baseline yet: needs 21 earlier samples and has 20");
    assert.equal(verdict(series(21), 1000).outcome, "pass");
  });

  it("learn from the last 60 samples only", () => {
    assert.deepEqual(
      verdict([...series(30, (day) => 9000 * (day % 3)), ...series(60)], 1000),
      verdict(series(60), 1000),
    );
  });

  it("warn outside the band, and fail twice as far from its centre", () => {
    const { centre, low, high } = verdict(series(60), 1000);
    assert(low > 950 && low < 980 && high > 1020 && high < 1050, `${low} to ${high}`);
    for (const edge of [low, high]) {
      const outcomes = [0.99, 1.01, 1.99, 2.01].map(
        (times) => verdict(series(60), centre + times * (edge - centre)).outcome,
      );
      assert.deepEqual(outcomes, ["pass", "warn", "warn", "fail"]);
    }
  });

  it("never learn a fall to zero, and expect the old level when the value returns", () => {
    for (const days of [1, 2, 3, 4, 10, 39]) {
      const outage = [...series(60), ...Array(days).fill(0)];
      assert.equal(verdict(outage, 0).outcome, "fail", `after ${days} days`);
    }
    assert.equal(verdict([...series(60), ...Array(10).fill(0)], 1000).outcome, "pass");
    assert.equal(verdict([...series(40), ...Array(10).fill(0), 1003], 1000).outcome, "pass");
  });

  it("narrow as sensitivity rises", () => {
    const [low, medium, high] = ["low", "medium", "high"].map((level) => verdict(series(60), 1000, level).width);
    assert(low! > medium! && medium! > high!);
  });

  it("follow a trend, across a gap too", () => {
    const rising = series(60, (day) => 1000 + 50 * day);
    assert.deepEqual(
      [4000, 3800].map((value) => verdict(rising, value).outcome),
      ["pass", "fail"],
    );
    assert.deepEqual(
      [4250, 4000].map((value) => verdict([...rising, ...Array(5).fill(null)], value).outcome),
      ["pass", "fail"],
    );
  });

  it("expect each weekday's own level", () => {
    const weekly = (length: number) => series(length, (day) => (day % 7 < 5 ? 1000 : 300));
    assert.deepEqual(
      [1000, 300].map((value) => verdict(weekly(56), value).outcome),
      ["pass", "fail"],
    );
    assert.deepEqual(
      [1000, 300].map((value) => verdict(weekly(54), value).outcome),
      ["fail", "pass"],
    );
  });

  it("learn a weekday's new level from two weeks, and not from one", () => {
    const opened = (weeks: number) => series(56, (day) => (day % 7 > 0 ? 1000 : day >= 56 - 7 * weeks ? 700 : 300));
    assert.deepEqual(
      [1, 2].map((weeks) => verdict(opened(weeks), 700).outcome),
      ["fail", "pass"],
    );
  });

  it("are not widened or moved by one spike, whatever its size and day", () => {
    for (const length of [21, 60]) {
      const calm = verdict(series(length), 1000);
      for (const spike of [0, 900, 1100, 5000, 1e9]) {
        for (let day = 0; day < length; day++) {
          const { width, centre } = verdict(series(length).with(day, spike), 1000);
          assert(
            width < 1.3 * calm.width && Math.abs(centre - calm.centre) < 15,
            `${spike} on day ${day} of ${length}: ${width} at ${centre}`,
          );
        }
      }
    }
  });

  for (const level of [3000, 1150, 400]) {
    it(`settle three days after a lasting step to ${level}, and stay alert`, () => {
      const stepped = series(90, (day) => (day < 50 ? 1000 : level));
      const alarms = stepped.flatMap((value, day) =>
        day < 21 || verdict(stepped.slice(0, day), value).outcome === "pass" ? [] : day,
      );
      assert.deepEqual(alarms, [50, 51, 52]);
      assert.notEqual(verdict(stepped.slice(0, 55), 1000).outcome, "pass");
    });
  }

  it("go back at once when an outage ends", () => {
    assert.equal(verdict([...series(50), 0, 0, 0, 0, 1000], 1000).outcome, "pass");
  });

  for (const [constant, other] of [
    ["250", "251"],
    ["0", "1"],
    ["0.1", "0.2"],
    ["-7.25", "-7"],
    ["9007199254740993", "9007199254740992"],
  ]) {
    it(`expect a constant ${constant} exactly`, () => {
      const days = Array<string>(30).fill(constant!);
      assert.deepEqual(
        [constant!, other!].map((value) => verdict(days, value).outcome),
        ["pass", "fail"],
      );
      assert.equal(verdict(days.with(12, "1000"), constant!).outcome, "pass");
    });
  }

  it("pass the next value of a series with no noise", () => {
    const shapes = [
      (day: number) => 0.1 * day,
      (day: number) => 300 - 10 * day,
      (day: number) => (day % 7 < 5 ? 40 : 0),
      (day: number) => 1e15 + 1e6 * day,
    ];
    for (const shape of shapes) {
      for (let length = 21; length < 70; length++) {
        const { outcome, message } = verdict(
          Array.from({ length }, (_, day) => shape(day).toFixed(1)),
          shape(length).toFixed(1),
        );
        assert.equal(outcome, "pass", `${shape} on day ${length}: ${message}`);
      }
    }
  });

  it("give an ordered, finite band for any numbers", () => {
    const value = fc.oneof(
      fc.integer({ min: 0, max: 3 }),
      fc.double({ min: -1e30, max: 1e30, noNaN: true }),
      fc.constant(null),
    );
    const earlier = fc
      .array(value, { minLength: 45, maxLength: 90 })
      .filter((values) => values.filter((one) => one !== null).length > 20);
    const isOrdered = (values: (number | null)[]) => {
      const { low, centre, high } = verdict(values, 1);
      return low <= centre && centre <= high;
    };
    fc.assert(fc.property(earlier, isOrdered), { seed: 4, numRuns: 300 });
  });

  it("find more planted faults than a 14-day 3-sigma band, with fewer false alarms and at most 1%", () => {
    const seeds = [501, 502, 503, 504, 505, 506];
    const [ours, plain] = [dynamic("medium"), threeSigma].map((detect) => scoreOf(detect, FAMILIES, seeds));
    assert(ours!.found > plain!.found && ours!.falseAlarms < plain!.falseAlarms, JSON.stringify({ ours, plain }));
    assert(ours!.falseAlarms <= ours!.normalDays / 100);
  });
});
