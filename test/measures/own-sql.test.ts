import assert from "node:assert/strict";
import { describeEngines } from "../support/engines";
import { TestProject } from "../support/project";
import { judged } from "./support";

describeEngines("SQL that names another table", (database) => {
  let project: TestProject;

  before(async () => {
    project = new TestProject({ "project.dqrule": database.connection() });
    await database.createTable("t", { columns: { ref: "integer" }, rows: [[1], [9], [null]] });
    await database.createTable("u", {
      columns: { id: "integer", size: "integer" },
      rows: [
        [1, 4],
        [null, 4],
      ],
    });
  });

  it("finds the values that are NOT IN a subquery, though it has a NULL", async () => {
    const found = await judged(project, "t", {
      query: "failed_rows: SELECT * FROM ${tableName} x WHERE x.ref NOT IN (SELECT id FROM u)",
      computed: "failed_rows: SELECT * FROM ${tableName} WHERE ref > 0 AND abs(ref) + 1 NOT IN (SELECT id FROM u)",
      negated: "failed_rows: SELECT * FROM ${tableName} WHERE NOT (ref NOT IN (SELECT id FROM u))",
      empty: "failed_rows: SELECT * FROM ${tableName} WHERE ref NOT IN (SELECT id FROM u WHERE id > 5)",
      condition: "forbid: ref NOT IN (SELECT id FROM u)",
      filter: "use: row_count\nwhere: ref NOT IN (SELECT id FROM u)\nfail: > 0",
    });
    assert.deepEqual(found, {
      query: "fail: 1 row fails",
      computed: "fail: 2 rows fail",
      negated: "fail: 1 row fails",
      empty: "fail: 3 rows fail",
      condition: "fail: 1 of 3 rows fails; 1 is NULL",
      filter: "fail: 1 row (fail > 0)",
    });
  });

  it("keeps the fraction of that table's quotients", async () => {
    const found = await judged(project, "t", { r: "failed_rows: SELECT * FROM u WHERE id / size > 0.2" });
    assert.equal(found.r, "fail: 1 row fails");
  });
});

describe("a column of text on SQLite", () => {
  let project: TestProject;

  before(async () => {
    project = await TestProject.onSqlite(`
      CREATE TABLE t (n TEXT, w TEXT, d TEXT);
      INSERT INTO t VALUES ('100', '5', '2026-11-27'), ('-20', 'n/a', '2026-11-27'), ('1000', '1,200.50', '2026-11-28')`);
  });

  it("is compared with a number by the value of its numerals", async () => {
    const found = await judged(project, "t", {
      above: "forbid: n > 500",
      turned: "forbid: 500 <= t.n",
      negative: "expect: n > -5",
      between: "expect: n BETWEEN -30 AND 200",
      filter: "use: row_count\nwhere: n > 500\nfail: != 1",
      text: "forbid: n > '500'",
    });
    for (const name of ["above", "turned", "negative", "between"])
      assert.equal(found[name], "fail: 1 of 3 rows fails", name);
    assert.deepEqual([found.filter, found.text], ["pass: 1 row", "pass: 0 of 3 rows fail"]);
  });

  it("makes its words unknown where it is taken for a number, unless the SQL tests its text", async () => {
    const found = await judged(project, "t", {
      sum: "metric: sum(w)\nfail: > 100",
      bound: "expect: w > 0",
      cast: "expect: CAST(w AS real) < 100",
      numerals: "metric: sum(n)\nfail: != 1080",
      guarded: "expect: w GLOB '*[^0-9]*' OR w * 1 < 100",
      day: "expect: d >= '2026-11-01' AND length(w) > 0",
    });
    assert.deepEqual(found, {
      sum: "warn: 6; w is not a number in 2 rows",
      bound: "warn: 0 of 3 rows fail; 2 are not a number",
      cast: "warn: 0 of 3 rows fail; 2 are not a number",
      numerals: "pass: 1,080",
      guarded: "pass: 0 of 3 rows fail",
      day: "pass: 0 of 3 rows fail",
    });
  });
});
