import assert from "node:assert/strict";
import { exitCodeOf, type Report } from "../../server/src/run/report";
import { describeEngines } from "../support/engines";
import { TestProject } from "../support/project";
import { noon, recorded } from "./support";

const outcomes = ({ results }: Report) => results.map(({ id, date, outcome }) => `${id} ${date} ${outcome}`);

describeEngines("rows that belong to no data date", (database) => {
  before(() =>
    database.createTable("t", {
      columns: { d: "date", ds: "text", amount: "integer" },
      rows: [
        ["2026-11-27", "20261127", -5],
        ["2062-11-27", "20621127", 5],
        [null, null, 1],
        [null, null, 2],
      ],
    }),
  );
  const run = (keys: string, measure = "expect: amount > 0", dates?: string[]) =>
    new TestProject({
      "project.dqrule": database.connection(),
      "rules.dqrule": `dataset t\n  ${keys}\n  rule r\n    ${measure}\n`,
    }).run({ nowMs: noon("2026-11-28"), dates });

  it("are a warning, and the latest day is not one in the future", async () => {
    const report = await run("partition: d\n  date: latest");
    assert.deepEqual(outcomes(report), ["t.unchecked_rows 2026-11-27 warn", "t.r 2026-11-27 fail"]);
    assert.match(report.results[0]!.message, /^2 rows have no d and 1 row is dated after today, so /);
  });

  it("are a warning under date: yesterday too, also when a scheduler names that day", async () => {
    const report = await run("partition: d\n  date: yesterday");
    assert.match(report.results[0]!.message, /^2 rows have no d and 1 row is dated after tomorrow, so /);
    const scheduled = await run("partition: d", "expect: amount > 0", ["2026-11-27"]);
    assert.equal(scheduled.results[0]!.message, report.results[0]!.message);
  });

  it("fail not_in_future on the partition column, and days that have come since do not", async () => {
    for (const dates of [undefined, ["2026-11-20"]]) {
      const { results } = await run("partition: d\n  date: yesterday", "use: not_in_future(d)", dates);
      assert.equal(results.at(-1)!.message, "1 of 4 rows fails");
    }
  });

  it("are found behind a condition too", async () => {
    const { results } = await run("partition: ds = '$[yyyymmdd]'\n  date: yesterday");
    assert.match(results[0]!.message, /^2 rows have no partition value, so /);
  });

  for (const keys of [
    "partition: d\n  date: latest\n  where: amount < 0",
    "partition: coalesce(ds, 'none') = '$[yyyymmdd]'\n  date: yesterday",
  ]) {
    it(`are no warning with ${JSON.stringify(keys)}`, async () => {
      assert.deepEqual(outcomes(await run(keys)), ["t.r 2026-11-27 fail"]);
    });
  }
});

describe("a measure that does not depend on the date", () => {
  const project = () =>
    new TestProject({ "rules.dqrule": "dataset t\n  file: t.csv\n  rule r\n    use: steady_row_count\n" });
  const runOn = (on: TestProject, rows: number, today: string, ...dates: string[]) =>
    on.write({ "t.csv": `id\n${"1\n".repeat(rows)}` }).run({ nowMs: noon(today), dates });

  it("gathers baselines from a scheduler that always names yesterday", async () => {
    const scheduled = project();
    for (const day of [24, 25, 26]) await runOn(scheduled, 1000, `2026-11-${day + 1}`, `2026-11-${day}`);
    const report = await runOn(scheduled, 1, "2026-11-28", "2026-11-27");
    assert.equal(report.results[0]!.message, "1 row, down 99.9% on the 7-day average of 1,000 (fail > 50%)");
  });

  it("is compared with the nearest earlier sample after a missed run, which stays unrecorded", async () => {
    const rules = "dataset t\n  file: t.csv\n  rule r\n    use: row_count\n    verify: day_1\n    fail: > 50%\n";
    const missed = project().write({ "rules.dqrule": rules });
    await runOn(missed, 1000, "2026-11-25", "2026-11-25");
    const { results } = await runOn(missed, 1, "2026-11-27", "2026-11-27");
    assert.equal(
      results[0]!.message,
      "1 row, down 99.9% on the 1,000 of 2026-11-25, which stands in since 2026-11-26 was not measured (fail > 50%)",
    );
    assert.deepEqual(await recorded(missed, "t.r"), { "2026-11-25": "1000", "2026-11-27": "1" });
  });

  it("keeps the sample that was taken on the date itself", async () => {
    const backdated = project();
    await runOn(backdated, 7, "2026-11-26", "2026-11-26");
    await runOn(backdated, 9, "2026-11-27", "2026-11-26");
    assert.deepEqual(await recorded(backdated, "t.r"), { "2026-11-26": "7" });
  });

  it("is never its own baseline in a range", async () => {
    const report = await runOn(project(), 7, "2026-11-27", "2026-11-26", "2026-11-27");
    assert.deepEqual(outcomes(report), ["t.r 2026-11-26 no_data", "t.r 2026-11-27 no_data"]);
  });
});

describe("a day with no load", () => {
  for (const [rules, code] of [
    ["*", 1],
    ["t", 1],
    ["t.*", 1],
    ["t.*, t.if_empty", 0],
    ["*.if_empty", 0],
    ["other.if_empty, t.*", 1],
  ] as const) {
    it(`${code ? "blocks" : "is excused"} under a denoise block with rules: ${rules}`, async () => {
      const project = new TestProject({
        "t.csv": "day\n2026-11-26\n",
        "rules.dqrule": `dataset t\n  file: t.csv\n  partition: day\ndenoise d\n  date: 2026-11-27\n  rules: ${rules}\n`,
      });
      assert.equal(exitCodeOf(await project.run({ nowMs: noon("2026-11-27") })), code);
    });
  }
});
