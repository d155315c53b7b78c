import assert from "node:assert/strict";
import { build, checkDiagnostics } from "./check";

function errorsOf(lines: string[]): string[] {
  const project = build({ "r.dqrule": `dataset d\n  rule r\n${lines.map((line) => `    ${line}\n`).join("")}` });
  return project.problemsOf(project.datasets[0]!.rules[0]!).map(({ message }) => message);
}

describe("checks, methods and thresholds", () => {
  // The contract's table, written out by hand.
  const percent = ["day_1", "day_7", "day_30", "day_1_7_30", "avg_7d", "avg_30d", "previous_cycle"];
  const table = [
    {
      check: "numeric",
      methods: ["value"],
      forms: ["> 5", ">= 5", "< 5", "<= 5", "= 5", "!= 5", "outside 1..5", "between 1..5"],
    },
    { check: "fluctuation", methods: percent, forms: ["> 5%", ">= 5%"] },
    { check: "fluctuation", methods: ["variance_7d", "variance_30d"], forms: ["> 5", ">= 5"] },
    { check: "auto", methods: ["dynamic"], forms: [undefined] },
  ];
  const everyForm = [...new Set([...table.flatMap(({ forms }) => forms), "< 5%", "outside 1%..5%", "> 24h"])];

  it("allows just the contract's combinations, and says what is allowed instead", () => {
    for (const row of table)
      for (const verify of row.methods)
        for (const check of [undefined, "numeric", "fluctuation", "auto"])
          for (const form of everyForm) {
            const lines = [
              "metric: count(*)",
              `verify: ${verify}`,
              check && `check: ${check}`,
              form && `fail: ${form}`,
            ];
            const errors = errorsOf(lines.filter(Boolean));
            const isValid = (check ?? row.check) === row.check && row.forms.includes(form);
            assert.equal(errors.length === 0, isValid, `${lines}: ${errors}`);
            for (const error of errors) assert.match(error, /\b(use|takes|such as)\b/i);
          }
  });

  it("needs a method only where the check has several", () => {
    assert.deepEqual(errorsOf(["metric: count(*)", "check: auto"]), []);
    assert.match(errorsOf(["metric: count(*)", "check: fluctuation", "fail: > 5%"])[0]!, /needs "verify": day_1, /);
  });

  const pairs = [
    ["> 10", "> 5", true],
    ["> 5", "> 5", true],
    ["> 5", ">= 5", true],
    [">= 5", "> 5", false],
    ["> 5", "> 10", false],
    ["< 3", "< 5", true],
    ["< 3", "> 5", false],
    ["= 7", "between 5..9", true],
    ["outside 0..20", "outside 5..9", true],
    ["outside 5..9", "outside 0..20", false],
    ["> 9", "!= 3", true],
  ];
  for (const [warn, fail, isCovered] of pairs) {
    it(`${isCovered ? "refuses" : "takes"} warn: ${warn} beside fail: ${fail}`, () => {
      assert.equal(errorsOf(["metric: sum(a)", `warn: ${warn}`, `fail: ${fail}`]).length, Number(isCovered));
    });
  }

  it("places each fault on the setting that has it", () => {
    checkDiagnostics(`
      dataset d
        rule no_tested
          failed_rows: SELECT * FROM d
          fail: > 2%
                ^^^^ error: Add "tested_rows"
        rule direction
          expect: a > 0
          direction: up
          ^^^^^^^^^ error: only with a fluctuation
        rule sensitivity
          metric: count(*)
          verify: day_1
          fail: > 5%
          sensitivity: high
          ^^^^^^^^^^^ error: only with verify: dynamic
        rule age
          use: freshness(at)
          fail: > 24
                ^^^^ error: durations
    `);
  });

  it("warns of comparing an unfinished day", () => {
    const rule = "  rule r\n    metric: count(*)\n    verify: day_1\n    fail: > 5%\n";
    const codes = (date: string) =>
      build({ "r.dqrule": `dataset d\n  partition: day\n  date: ${date}\n${rule}` })
        .diagnosticsOf("r.dqrule")
        .map(({ code }) => code);
    assert.deepEqual([codes("today"), codes("yesterday")], [["unfinished-day"], []]);
  });
});
