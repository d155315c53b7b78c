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
      enclosed: "failed_rows: SELECT * FROM ${tableName} WHERE (ref + 1) NOT IN (SELECT id FROM u)",
      negated: "failed_rows: SELECT * FROM ${tableName} WHERE NOT (ref NOT IN (SELECT id FROM u))",
      empty: "failed_rows: SELECT * FROM ${tableName} WHERE ref NOT IN (SELECT id FROM u WHERE id > 5)",
      condition: "forbid: ref NOT IN (SELECT id FROM u)",
      filter: "use: row_count\nwhere: ref NOT IN (SELECT id FROM u)\nfail: > 0",
    });
    assert.deepEqual(found, {
      query: "fail: 1 row fails",
      computed: "fail: 2 rows fail",
      enclosed: "fail: 2 rows fail",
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

  it("keeps it in each copy of a key that the query groups by", async () => {
    const found = await judged(project, "t", {
      r: "failed_rows: SELECT * FROM (SELECT id / size AS share FROM u GROUP BY id / size) s WHERE share > 0.2",
    });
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

  it("is compared by value with a number that is computed", async () => {
    const bounds = ["5 * 100", "(500)", "length(d) * 50", "abs(-500)", "(SELECT avg(n) FROM t)", "1000 - (2 * 250)"];
    const conditions = bounds.flatMap((bound) => [`n > ${bound}`, `${bound} < n`, `n BETWEEN ${bound} AND 40 * 50`]);
    const rules = Object.fromEntries(conditions.map((condition, at) => [`r${at}`, `forbid: ${condition}`]));
    const found = await judged(project, "t", rules);
    for (const [name, rule] of Object.entries(rules)) assert.equal(found[name], "fail: 1 of 3 rows fails", rule);
  });

  it("keeps the order of text for its words, such as dates beside a year", async () => {
    const found = await judged(project, "t", {
      old: "forbid: d < 2027",
      filter: "failed_rows: SELECT * FROM ${tableName}\nwhere: d BETWEEN 2026 AND 2027",
    });
    assert.deepEqual(found, {
      old: "fail: 3 of 3 rows fail",
      filter: "fail: 3 rows fail; d is not a number in 3 rows",
    });
  });

  it("makes its words unknown where it is taken for a number, unless the SQL tests its text", async () => {
    const found = await judged(project, "t", {
      sum: "metric: sum(w)\nfail: > 100",
      bound: "expect: w > 0",
      cast: "expect: CAST(w AS real) < 100",
      numerals: "metric: sum(n)\nfail: != 1080",
      guarded: "expect: w GLOB '*[^0-9]*' OR w * 1 < 100",
      counted: "metric: sum(w IS NULL) + avg(w = d)\nfail: > 0",
      day: "expect: d >= '2026-11-01' AND length(w) > 0",
    });
    assert.deepEqual(found, {
      sum: "warn: 6; w is not a number in 2 rows",
      bound: "warn: 0 of 3 rows fail; 2 are not a number",
      cast: "warn: 0 of 3 rows fail; 2 are not a number",
      numerals: "pass: 1,080",
      guarded: "pass: 0 of 3 rows fail",
      counted: "pass: 0",
      day: "pass: 0 of 3 rows fail",
    });
  });
});

describeEngines("a timestamp beside a bare date", (database) => {
  it("is compared with that date's midnight", async () => {
    const times = ["2026-01-01 23:59:59", "2026-01-02 00:00:00", "2026-01-02 00:00:10", "2026-01-03 00:00:00"];
    await database.createTable("t", { columns: { ts: "timestamp" }, rows: times.map((time) => [time]) });
    const day = database.dialect === "trino" ? "DATE '2026-01-02'" : "'2026-01-02'";
    const expected = {
      [`ts <= ${day}`]: 2,
      [`ts < ${day}`]: 1,
      [`ts > ${day}`]: 2,
      [`ts >= ${day}`]: 3,
      [`ts = ${day}`]: 1,
      [`ts <> ${day}`]: 3,
      [`${day} >= ts`]: 2,
      [`date('2026-01-02') < ts`]: 2,
      [`ts BETWEEN ${day} AND date('2026-01-03')`]: 3,
      [`ts NOT BETWEEN ${day} AND ${day}`]: 3,
      [`ts IN (${day}, date('2026-01-03'))`]: 2,
      [`NOT ts > ${day} AND ts <> ${day}`]: 1,
    };
    const rules = Object.keys(expected).map((sql, at) => [`r${at}`, `forbid: ${sql}`]);
    const project = new TestProject({ "project.dqrule": database.connection() });
    const found = await judged(project, "t", Object.fromEntries(rules));
    for (const [at, [sql, count]] of Object.entries(expected).entries())
      assert.match(found[`r${at}`] ?? "", new RegExp(`^fail: ${count} of 4 rows`), sql);
  });
});

describe("times as text on SQLite", () => {
  it("equal a bare date at midnight, however they are written", async () => {
    const project = await TestProject.onSqlite(`
      CREATE TABLE t (ts TEXT);
      INSERT INTO t VALUES ('2026-01-02'), ('2026-01-02T00:00:00.000Z'), ('2026-01-02 00:00'), ('2026-01-02T00:00:00.001')`);
    const found = await judged(project, "t", {
      equal: "forbid: ts = '2026-01-02'",
      filter: "failed_rows: SELECT * FROM ${tableName}\nwhere: ts > '2026-01-02'",
      form: "expect: ts = date(ts)",
    });
    assert.deepEqual(found, {
      equal: "fail: 3 of 4 rows fail",
      filter: "fail: 1 row fails",
      form: "fail: 3 of 4 rows fail",
    });
  });
});

describeEngines("a division by zero", (database) => {
  let project: TestProject;

  before(async () => {
    project = new TestProject({ "project.dqrule": database.connection() });
    await database.createTable("t", {
      columns: { a: "integer", b: "integer", zero: "integer" },
      rows: [
        [4, 2, 0],
        [3, 0, 0],
        [0, 0, 0],
      ],
    });
  });

  it("lets no row pass, unless the condition deals with it", async () => {
    const found = await judged(project, "t", {
      expected: "expect: a / b >= 0",
      forbidden: "forbid: a / (b / a) < 0",
      guarded: "expect: CASE WHEN b = 0 THEN TRUE ELSE a / b > 0 END",
    });
    // On Trino, 0 / 0 in floats is NaN, which fails the comparison by itself.
    for (const name of ["expected", "forbidden"])
      assert.match(found[name] ?? "", /^(warn: .*2 are NULL|fail: 1 of 3 rows fails; 1 is NULL|error: .*zero)/);
    assert.equal(found.guarded, "pass: 0 of 3 rows fail");
  });

  it("is an error in a metric, unless nullif allows for it or there are no rows", async () => {
    const found = await judged(project, "t", {
      share: "metric: 1.0 * sum(a) / sum(zero)\nfail: > 5",
      query: "metric: SELECT max(1.0 * a / zero) FROM ${tableName} WHERE a > 0\nfail: > 5",
      allowed: "metric: 1.0 * sum(a) / nullif(sum(zero), 0)\nfail: > 5",
      none: "metric: 1.0 * count(b) / nullif(count(*), 0)\nwhere: a > 9\nfail: > 5",
    });
    const outcomes = Object.values(found).map((result) => result.split(":")[0]);
    assert.deepEqual(outcomes, ["error", "error", "no_data", "no_data"], JSON.stringify(found));
  });
});

describe("an odd date in a CSV file", () => {
  it("is named by its line under date: latest", async () => {
    const project = new TestProject({ "t.csv": "day,n\n27/11/2026,1\n28/11/2026,2\nTotal,3\n29/11/2026,4\n" });
    const found = await judged(project, "t\n  file: t.csv\n  partition: day\n  date: latest", { r: "expect: n > 0" });
    assert.match(found.r ?? "", /^error: .*line 4/i);
  });
});
