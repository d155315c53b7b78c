import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { Period } from "../../server/src/base/time/period";
import { chartPoint } from "../../server/src/judge/chart-point";
import { TestProject } from "../support/project";
import { csvOfDays, daysBefore, failing, number, ruleWith } from "./support";

const FILES = {
  "t.csv": csvOfDays({ "2026-05-01": 10, "2026-05-02": 11, "2026-05-03": 24, "2026-05-05": 17 }),
  "denoise.dqrule": "denoise sale\n  date: 2026-05-03\n  rules: t.steady\n",
  "rules.dqrule": `
    dataset t
      file: t.csv
      partition: day
      date: latest
      rule steady
        metric: count(*)
        verify: previous_cycle
        warn: > 50%
        fail: > 90%
      rule whole
        use: row_count
        scope: table
        fail: > 99
  `,
};

describe("a chart's limits", () => {
  const cases: [settings: string, lines: object][] = [
    ["expect: a | warn: > 1% | fail: >= 30", { warn: { high: 2 }, fail: { high: 30 } }],
    ["metric: sum(a) | warn: outside 1..5 | fail: < 0", { warn: { low: 1, high: 5 }, fail: { low: 0 } }],
    ["metric: sum(a) | fail: between 1..5", { fail: { low: 1, high: 5, inside: true } }],
    ["metric: sum(a) | verify: avg_7d | warn: > 10% | direction: down", { baseline: 100, warn: { low: 90 } }],
    ["metric: sum(a) | verify: variance_7d | fail: > 3", { baseline: 100, fail: { low: 40, high: 160 } }],
    ["metric: sum(a) | verify: day_1_7_30 | fail: > 50%", { baseline: 120, fail: { low: 60, high: 120 } }],
  ];
  for (const [settings, lines] of cases) {
    it(`are in the value's unit for ${settings}`, () => {
      const samples = daysBefore("2026-05-08", [80, null, null, 100, null, null, 120]);
      const measurement = settings.startsWith("expect") ? failing(1, 200) : number(100);
      const { baseline, warn, fail } = chartPoint(
        ruleWith(settings),
        [],
        Period.of("2026-05-08"),
        measurement,
        samples,
      );
      assert.deepEqual(JSON.parse(JSON.stringify({ baseline, warn, fail })), lines);
    });
  }
});

describe("dqrule history", () => {
  const project = new TestProject(FILES);
  before(() => {
    project.cli(["run", "--date", "2026-05-01..2026-05-05", "--now", "2026-06-01"]);
    project.cli(["run", "--now", "2026-06-01"]);
  });

  it("gives each rule a line with a sparkline", () => {
    assert.deepEqual(project.cli(["history"]).stdout.split("\n"), [
      "t.steady  ▄▄█▁▆  2026-05-05  WARN     17 rows, up 55% on the 11 of 2026-05-02 (warn > 50%)",
      "t.whole       ▅  2026-05-05  PASS     62 rows",
      "",
    ]);
  });

  it("gives one rule a line for each date", () => {
    assert.deepEqual(project.cli(["history", "t.steady", "--days", "3"]).stdout.split("\n").slice(0, 4), [
      "t.steady  █▁▆",
      "",
      "2026-05-03  FAIL     24 rows, up 118% on the 11 of 2026-05-02 (fail > 90%)  denoised",
      "2026-05-04  FAIL     0 rows, down 100% on the 11 of 2026-05-02 (fail > 90%)",
    ]);
  });

  it("prints JSON and CSV", () => {
    const { rules } = JSON.parse(project.cli(["history", "t.s*", "--format", "json"]).stdout);
    assert.deepEqual(
      rules[0].points.map(({ value }: { value: string }) => value),
      ["10", "11", "24", "0", "17"],
    );
    assert.equal(
      project.cli(["history", "t.whole", "--format", "csv"]).stdout,
      "id,date,value,outcome,denoised,message\nt.whole,2026-05-05,62,pass,false,62 rows\n",
    );
  });

  it("refuses a rule that does not exist, or whose source is not known", () => {
    assert.match(project.cli(["history", "t.stedy"]).stderr, /No rule matches "t.stedy".*t\.steady/);
    const remote = new TestProject({
      "project.dqrule":
        "connection db\n  type: postgres\n  url: ${env:NOT_SET_HERE}\ndataset t\n  rule r\n    expect: a\n",
    });
    const { status, stderr } = remote.cli(["history"]);
    assert.deepEqual([status, /needs the variable NOT_SET_HERE/.test(stderr)], [2, true]);
  });

  it("gives no outcome to a date that was only a baseline, and whose own baselines it lacks", () => {
    const rules = FILES["rules.dqrule"].replace("previous_cycle", "avg_7d");
    const fresh = new TestProject({ "t.csv": FILES["t.csv"], "rules.dqrule": rules });
    fresh.cli(["run"]);
    assert.deepEqual(fresh.cli(["history", "t.steady"]).stdout.split("\n").slice(4, 6), [
      "2026-05-03           24 rows, measured as a baseline",
      "2026-05-05  PASS     17 rows, up 13% on the 7-day average of 15",
    ]);
  });

  it("backtests from the table's first row, and records nothing", () => {
    const fresh = new TestProject(FILES);
    const { rules } = JSON.parse(fresh.cli(["history", "--backtest", "--format", "json"]).stdout);
    const outcomes = rules.map(({ points }: { points: { date: string; outcome: string }[] }) =>
      points.map(({ date, outcome }) => `${date.slice(8)} ${outcome}`),
    );
    assert.deepEqual(outcomes, [["01 no_data", "02 pass", "03 fail", "04 fail", "05 warn"], []]);
    assert(!existsSync(fresh.path(".dqrule")));
  });

  it("shows a probe's numbers and text", () => {
    const probe =
      "dataset t\n  file: t.csv\n  probe p\n    python:\n      def process():\n        return {'size': 2.5, 'top': '=A1'}\n";
    const probed = new TestProject({ "t.csv": "a\n1\n", "rules.dqrule": probe });
    probed.cli(["run", "--now", "2026-05-01"]);
    assert.deepEqual(probed.cli(["history", "--format", "csv"]).stdout.split("\n").slice(1), [
      "t.p.size,2026-05-01,2.5,,,",
      "t.p.top,2026-05-01,'=A1,,,",
      "",
    ]);
  });
});
