import assert from "node:assert/strict";
import { describeEngines } from "../support/engines";
import { TestProject } from "../support/project";
import { judged } from "./support";

/** Runs each rule. A number is its count of failed rows with none unknown, and a pattern is for its whole result. */
async function assertResults(project: TestProject, table: string, cases: Record<string, number | RegExp>) {
  const rules = Object.keys(cases).map((rule, at) => [`r${at}`, rule]);
  const found = await judged(project, table, Object.fromEntries(rules));
  const wrong = Object.entries(cases).flatMap(([rule, wanted], at) => {
    const counts = `^${wanted ? "fail" : "pass"}: ${wanted} (of \\d+ )?rows? fails?$`;
    const pattern = typeof wanted === "number" ? new RegExp(counts) : wanted;
    return pattern.test(found[`r${at}`]) ? [] : `${rule} => ${found[`r${at}`]}`;
  });
  assert.deepEqual(wrong, []);
}

const where = (condition: string): string => `failed_rows: SELECT * FROM \${tableName} WHERE ${condition}`;

describe("loose types on SQLite", () => {
  let project: TestProject;

  // 6 January 2012 was a Friday. 1325808000 is its midnight, and 4102444800 that of 1 January 2100.
  before(async () => {
    project = await TestProject.onSqlite(`
      CREATE TABLE t (day DATE, seen DATE, us DATE, t0 TIMESTAMP, t1 TIMESTAMP, epoch INTEGER, e0 TIMESTAMP, e1 TIMESTAMP,
        ok BOOLEAN, bit BOOLEAN, qty INTEGER, price NUMERIC, rain REAL, n TEXT, bare, "end" INTEGER);
      INSERT INTO t VALUES
        ('2012-01-06', 'n/a', '01/06/2031', '2012-01-06 08:00:00', '2012-01-06T07:00:00', 4102444800, 1325808000, 1325807999,
          'false', 0, 2.5, 0.15, '', '9', '9', 5),
        ('2012-01-07', '2012-01-07', '01/07/2012', '2012-01-07 08:00:00', '2012-01-07T09:00:00+02:00', 1325808000, 1325808000, 1325808001,
          'true', 1, 4, 1.1, 1.5, '1000', '1000', 5),
        ('2012-01-08', '2012-01-08', '01/08/2012', '2012-01-08 08:00:00.0000001', '2012-01-08T08:00:00.0000002Z', 1325808000, 999, 1000,
          'true', 1, 7, 0.07, 0, '0.00', '0', 5);
      CREATE TABLE texts AS SELECT CAST(t0 AS TEXT) t0, CAST(t1 AS TEXT) t1, CAST(us AS TEXT) us, CAST(ok AS TEXT) ok FROM t;
      CREATE INDEX by_time ON t (t1)`);
  });

  it("refuses to take a date for its year", async () => {
    const advice = /^error: .*date\(day, '-30 days'\).*julianday/;
    await assertResults(project, "t", {
      "expect: day >= current_date - 30": advice,
      "expect: day >= ${date} - 30": advice,
      "expect: t1 - t0 >= 0": advice,
      "metric: max(day) - min(day)\nfail: > 1": advice,
      [where("day + 1 < seen")]: advice,
      "expect: day >= CAST('2015-01-01' AS DATE)": /^error: .*Write date\('2015-01-01'\)/,
      "expect: CAST(t0 AS TIMESTAMP) <= '2012-01-15'": /^error: .*Write datetime\(t0\)/,
      "expect: day >= 2015": /^error: .*one is a date and one a number/,
      "expect: epoch <= current_timestamp": /^error: .*'unixepoch'/,
      "expect: julianday(day) < '2012-01-07'": /^error: .*one is a date and one a number/,
      "expect: day < '2012/01/07'": /^error: .*as mere text. Write a date as/,
      "expect: day >= '2015'": /^error: .*as mere text. Write a date as/,
      "expect: day <= 'now'": /^error: .*as mere text. Write a date as/,
    });
  });

  it("leaves alone dates that are kept as numbers, and sound SQL on dates", async () => {
    await assertResults(project, "t", {
      "expect: e1 - e0 >= 0": 1,
      "expect: e1 >= e0": 1,
      "expect: e0 > 1000": 1,
      "expect: e0 >= '1000'": 1,
      "expect: julianday(day) - julianday('2012-01-06') <= 1": 1,
      "expect: day >= date('2012-02-06', '-30 days')": 1,
      "expect: datetime(epoch, 'unixepoch') < '2099-01-01'": 1,
      "expect: day >= '2012-01' AND date(day) >= '2012' AND day <> '' AND day <> 0": 0,
      "expect: typeof(day) = 'text' OR day > 1000": 0,
    });
  });

  it("compares the numerals that SQL works out by value", async () => {
    await assertResults(project, "t", {
      "expect: strftime('%w', day) NOT IN (0, 6)": 2,
      "expect: strftime('%w', day) NOT IN (0, '6')": 2,
      "expect: strftime('%Y', day) >= 2015": 3,
      "forbid: strftime('%H', t0) < 9": 3,
      "expect: substr(day, 9, 2) BETWEEN 7 AND 31": 1,
      "forbid: CASE strftime('%w', day) WHEN 0 THEN TRUE ELSE FALSE END": 1,
      "forbid: length(n) > '1'": 2,
      "forbid: coalesce(n, 0) > 500": 1,
      "expect: n <> 0": 1,
      "expect: bare > 500": 2,
      "forbid: (SELECT max(n) FROM t) BETWEEN 500 AND 2000 AND qty = 4": 1,
      "failed_rows: SELECT * FROM (SELECT strftime('%d', day) AS d FROM t) WHERE d = 7": 1,
      "forbid: substr(seen, 1, 1) = 2": 2,
      "expect: substr(seen, 1, 4) > 2000": /^error: .*gives text that is no number/,
    });
  });

  it("compares times by instant, whatever their column's type", async () => {
    for (const table of ["t", "texts"]) {
      await assertResults(project, table, {
        "expect: t1 > t0": 2,
        "expect: t1 >= '2012-01-06 08:00:00'": 1,
        "forbid: '2012-01-07 07:00' = t1": 1,
        "forbid: t1 BETWEEN '2012-01-06 07:00:00' AND datetime('2012-01-07 07:00')": 2,
        "expect: t1 NOT IN ('2012-01-06 07:00:00', '9999-12-31 23:59:59')": 1,
        "expect: t1 <= '9999-12-31 23:59:59'": 0,
        [`failed_rows: SELECT * FROM ${table} a JOIN ${table} b ON a.t1 < b.t0`]: 5,
      });
    }
  });

  it("makes other text unknown where a date is wanted", async () => {
    await assertResults(project, "t", {
      "expect: seen >= '2012-01-01'": /^warn: 0 of 3 rows fail; 1 is not a date$/,
      "expect: seen >= day": /^warn: 0 of 3 rows fail; 1 is not a date$/,
      "expect: us <= current_date": /^warn: 0 of 3 rows fail; 3 are not a date$/,
      "expect: e0 <= current_timestamp": /^warn: 0 of 3 rows fail; 3 are not a date$/,
      [where("date(seen) < '2012-01-01'")]: /^warn: 0 rows fail; seen is not a date in 1 row$/,
      "expect: seen = 'n/a' OR seen >= '2012-01-01'": 0,
      "expect: seen IS NOT NULL": 0,
    });
    await assertResults(project, "texts", { "expect: us <= current_date": /^warn: .*3 are not a date$/ });
  });

  it("makes words unknown where a truth is wanted", async () => {
    const unknown = /^warn: 0 of 3 rows fail; 3 are not 0 or 1$/;
    await assertResults(project, "t", {
      "forbid: ok = false": unknown,
      "forbid: ok": unknown,
      "expect: ok != 0": unknown,
      [where("ok AND day > '2012-01-01'")]: /^warn: 0 rows fail; ok is not 0 or 1 in 3 rows$/,
      "forbid: bit = 'false'": /^warn: .*3 are not text$/,
      "forbid: ok = 'false'": 1,
      "forbid: ok IN (0, 'false')": 1,
      "expect: bit": 1,
      "expect: ok <> bit": 0,
    });
    await assertResults(project, "texts", { "forbid: ok = false": /^warn: .*3 are not a number$/ });
  });

  it("keeps the fraction of a remainder", async () => {
    await assertResults(project, "t", {
      "expect: qty % 1 = 0": 1,
      "expect: qty % 2 = 0": 2,
      "expect: price % 0.05 = 0": 1,
      "expect: price * 100 % 5 = 0": 1,
      "forbid: -qty % 2 = -0.5": 1,
      "forbid: end - qty % 2 = 4": 1,
      "failed_rows: SELECT * FROM (SELECT qty, 5 AS interval FROM t) WHERE interval - qty % 2 = 4": 1,
      "expect: 9007199254740993 % 2 = 1 AND 1_001 % 10 = 1": 0,
    });
  });

  it("does not take an empty cell of numbers for a value", async () => {
    await assertResults(project, "t", {
      "use: not_null(rain)": /^warn: 0 of 3 rows fail; 1 is not a number$/,
      "use: complete_rows([day, rain])": /^warn: 0 of 3 rows fail; 1 is not a number$/,
      "use: null_count(rain)\nfail: > 0": /^warn: 0.*not a number/,
      [where("rain IS NULL")]: /^warn: 0 rows fail; rain is not a number in 1 row$/,
      "use: not_null(day)": 0,
    });
  });
});

describeEngines("SQL that an engine may misread", (database) => {
  let project: TestProject;

  before(async () => {
    project = new TestProject({ "project.dqrule": database.connection() });
    await database.createTable("t", {
      columns: { a: "integer", b: "integer", c: "integer", d: "date", ts: "timestamp", word: "text" },
      rows: [
        [100, 40, 1, "2012-01-31", "2012-01-31 08:00:00", "abc"],
        [5, 5, 5, "2012-02-01", "2012-02-01 08:00:00", "7"],
      ],
    });
  });

  it("is refused when it chains comparisons, or leaves a date unquoted", async () => {
    await assertResults(project, "t", {
      "expect: 0 <= a <= 50": /^error: .*Write 0 <= a AND a <= 50, or use BETWEEN/,
      "expect: a > 100 || a < 4000":
        database.dialect === "mysql"
          ? /^error: Every value meets one of these/
          : /^error: Here \|\| does not join conditions\. Write OR or AND/,
      "forbid: a = b = c": /^error: .*Write a = b AND b = c/,
      "expect: d >= 2015-01-01": /^error: .*Write a date as (DATE )?'2026-11-27'/,
      "expect: a > 0\nwhere: d > 01/06/2015": /^error: .*Write a date as/,
      "expect: (a > 50) = (b > 50)": 1,
      "expect: a < 2015 - 10 - 10": 0,
    });
  });

  it("may use a quotient's alias both against a bound and as an integer", async () => {
    const query = "SELECT * FROM (SELECT word, a / b AS q FROM t) x WHERE q >= 2 AND substr('abc', q, 1) <> 'a'";
    if (database.dialect !== "duckdb") await assertResults(project, "t", { [`failed_rows: ${query}`]: 1 });
    const floored = query.replace("a / b", "CAST(floor(a / b) AS integer)");
    await assertResults(project, "t", { [`failed_rows: ${floored}`]: 1 });
  });

  if (database.dialect === "mysql") {
    it("is refused when it takes a date or a word for a number", async () => {
      await assertResults(project, "t", {
        "expect: d >= current_date - 30": /^error: .*INTERVAL 30 DAY/,
        "forbid: d + 1 = '2012-02-01'": /^error: .*INTERVAL 30 DAY/,
        "metric: max(ts) - min(ts)\nfail: < 90000": /^error: .*timestampdiff/,
        "expect: d >= 2015": /^error: /,
        "expect: ts >= 1325808000": /^error: /,
        "expect: a <= now()": /^error: /,
        "expect: word < 10": /^error: /,
        "forbid: word = 1": /^error: /,
        "expect: d + INTERVAL 1 DAY - INTERVAL '1' DAY >= 20120201": 1,
        "expect: d + 0 > 20120131": 1,
        "expect: ts - ts >= 0": 0,
        "expect: a > 50 || b > 50": 1,
      });
    });
  }
});
