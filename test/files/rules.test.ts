import assert from "node:assert/strict";
import { TestProject } from "../support/project";

describe("rules on files", () => {
  it("name the file of each failed row of a glob, which is no part of the data", async () => {
    const project = new TestProject({ "in/a.csv": "id,n\n1,5\n", "in/b.csv": "id,n\n1,5\n2,-1\n" });
    const results = await project.results(
      `
      dataset t
        file: in/*.csv
        rule sign
          expect: n > 0
        rule key
          use: primary_key(id)
        rule copies
          use: no_duplicate_rows
      `,
      { sampleRows: 5 },
    );
    assert.deepEqual(results["t.sign"]!.sample!.rows, [["2", "-1", "in/b.csv"]]);
    for (const id of ["t.key", "t.copies"]) {
      assert.deepEqual(
        results[id]!.sample!.rows.toSorted(),
        [
          ["1", "5", "in/a.csv"],
          ["1", "5", "in/b.csv"],
        ],
        id,
      );
    }
  });

  it("block on a missed load of any kind, with no error", async () => {
    const project = new TestProject({ "header.csv": "id,n,day\n", "zero.csv": "" });
    for (const path of ["header.csv", "zero.csv", "none/*.csv", "drops/$[yyyymmdd].parquet"]) {
      const results = await project.results(`
        dataset t
          file: ${path}
          partition: day
          rule sign
            expect: n > 0
          rule range
            use: in_range(n, 0, 5)
          rule key
            use: unique(id)
        `);
      const outcomes = Object.values(results).map(({ id, outcome }) => `${id} ${outcome}`);
      assert.deepEqual(outcomes, ["t.if_empty fail", "t.sign no_data", "t.range no_data", "t.key no_data"], path);
    }
  });

  it("lose only the results that rest on a doubtful column or a broken file", async () => {
    const project = new TestProject({ "a.csv": "id,n\n1,5\n2,n/a\n", "b.csv": "x,y\n1\n" });
    const results = await project.results(`
      dataset a
        file: a.csv
        rule on_id
          expect: id > 0
        rule key
          use: unique(id)
        rule as_text
          use: parses_as_number(n)
        rule present
          use: not_null(n)
        rule on_n
          use: sum(n)
          fail: < 0
      dataset b
        file: b.csv
        rule any
          expect: x > 0
      `);
    assert.deepEqual([results["a.as_text"]!.failed, results["a.present"]!.failed], [1, 1]);
    assert.deepEqual([results["a.on_id"]!.outcome, results["a.key"]!.outcome], ["pass", "pass"]);
    assert.match(
      `${results["a.on_n"]!.outcome} ${results["a.on_n"]!.message}`,
      /^error a\.csv, line 3: .*nullstr='n\/a'/,
    );
    assert.match(
      `${results["b.any"]!.outcome} ${results["b.any"]!.message}`,
      /^error b\.csv, line 2: the row has 1 field/,
    );
  });

  it("partition times with and without a zone by the dataset's day", async () => {
    const project = new TestProject({
      "t.csv": "at,n\n2026-11-25T16:00:00Z,1\n2026-11-26 23:00:00,2\n2026-11-26T16:00:00Z,4\n",
    });
    const rules =
      "dataset t\n  file: t.csv\n  partition: at\n  timezone: Asia/Tokyo\n  rule n\n    use: sum(n)\n    fail: < 0\n";
    assert.equal((await project.results(rules, { dates: ["2026-11-26"] }))["t.n"]!.value, "3");
  });

  it("run on a column that has no value", async () => {
    const uses = [
      "positive(v)",
      "valid_email(v)",
      "accepted_values(v, ['a'])",
      "not_in_future(v)",
      "unique(v)",
      "dates_in_order(v, day)",
      "references(v, t, id)",
      "not_null(v)",
      "freshness(v)\n    fail: > 1d",
      "sum(v)\n    fail: > 0",
    ];
    const rules = uses.map((use, at) => `  rule r${at}\n    use: ${use}\n`).join("");
    const results = await new TestProject({ "t.csv": "id,day,v\n1,2026-01-01,\n" }).results(
      `dataset t\n  file: t.csv\n${rules}`,
    );
    const outcomes = Object.values(results).map(({ outcome, message }) => (outcome === "error" ? message : outcome));
    assert.deepEqual(outcomes, [...Array(7).fill("pass"), "fail", "fail", "fail"]);
  });
});
