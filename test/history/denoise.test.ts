import assert from "node:assert/strict";
import { TestProject } from "../support/project";
import { csvOfDays, noon } from "./support";

const RULES = `
  dataset t
    file: t.csv
    partition: day
    date: yesterday
    min_score: 95
    rule daily
      metric: count(*)
      verify: day_1
      fail: > 50%
      points: 4
    rule cycle
      metric: count(*)
      verify: previous_cycle
      fail: > 50%
      points: 3
    rule few
      use: row_count
      fail: > 20
      points: 2
`;

/** 2 May is a sale. Gives each result in a few words, and the dataset's score. */
async function run(date: string, block: string, more = "") {
  const files = {
    "t.csv": csvOfDays({ "2026-05-01": 10, "2026-05-02": 30, "2026-05-03": 11 }),
    "rules.dqrule": RULES + more,
  };
  const project = new TestProject({
    ...files,
    "denoise.dqrule": `denoise sale\n  ${block.replaceAll(" | ", "\n  ")}\n`,
  });
  const { results, datasets, blocked } = await project.run({ dates: [date], nowMs: noon("2026-06-01") });
  const words = results.map(
    ({ outcome, denoised, blocks }) => `${outcome}${denoised ? " denoised" : ""}${blocks ? " blocks" : ""}`,
  );
  return { words, score: datasets[0]!.score, blocked, results };
}

describe("denoise", () => {
  it("lets the outcome stand on its dates, where it neither blocks nor deducts", async () => {
    const { words, score, blocked } = await run("2026-05-02", "date: 2026-04-01, 2026-05-02..2026-05-02 | rules: t.*");
    assert.deepEqual([words, score, blocked], [Array(3).fill("fail denoised"), 100, false]);
  });

  const blocks: [block: string, denoised: boolean[], score: number][] = [
    ["date: 2026-05-02 | types: fluctuation", [true, true, false], 98],
    ["date: 2026-05-02 | types: row_count", [false, false, true], 93],
    ["date: 2026-05-02 | types: fluctuation | rules: t.daily, t.few", [true, false, false], 95],
    ["date: 2026-05-02 | rules: * | active: false", [false, false, false], 91],
    ["date: 2026-05-02 | rules: * | as: baseline", [false, false, false], 91],
    ["date: 2026-05-03 | rules: *", [false, false, false], 91],
  ];
  for (const [block, denoised, expectedScore] of blocks) {
    it(`picks its rules by ${block}`, async () => {
      const { results, score } = await run("2026-05-02", block);
      assert.deepEqual([results.map((result) => result.denoised), score], [denoised, expectedScore]);
    });
  }

  it("leaves a date out of later baselines, unless it is only a sample", async () => {
    const { words, results } = await run("2026-05-03", "date: 2026-05-02 | rules: *");
    assert.deepEqual(words, ["no_data", "pass", "pass"]);
    assert.match(results[0]!.message, /denoise leaves out 2026-05-02/);
    assert.equal(results[1]!.message, "11 rows, up 10% on the 10 of 2026-05-01");
    assert.deepEqual((await run("2026-05-03", "date: 2026-05-02 | rules: * | as: sample")).words, [
      "fail blocks",
      "fail blocks",
      "pass",
    ]);
  });

  it("covers a load that was not expected, but never an error", async () => {
    const { words } = await run(
      "2026-05-04",
      "date: 2026-05-04 | rules: t.*, t.if_empty",
      "    rule broken\n      expect: missing > 0\n",
    );
    assert.deepEqual([words[0], words.at(-1)], ["fail denoised", "error"]);
  });
});
