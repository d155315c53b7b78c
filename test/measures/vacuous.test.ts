import assert from "node:assert/strict";
import { check } from "../ide/checking";
import { describeEngines } from "../support/engines";
import { TestProject } from "../support/project";
import { allFailedRows, judged } from "./support";

const FROM = "FROM ${tableName}";

describeEngines("a rule that bad rows could slip past", (database) => {
  let project: TestProject;
  const expecting = async (dataset: string, cases: Record<string, string>): Promise<void> => {
    const rules = Object.keys(cases);
    const found = await judged(project, dataset, Object.fromEntries(rules.map((rule, at) => [`r${at}`, rule])));
    assert.deepEqual(Object.fromEntries(rules.map((rule, at) => [rule, found[`r${at}`]])), cases);
  };

  before(async () => {
    project = new TestProject({
      "project.dqrule": database.connection(),
      "own.dqrule": `
        template guarded(column: column)
          expect: \${column} IS NULL OR \${column} > 0
        template unguarded(column: column, other: column)
          expect: \${other} > 3 OR \${column} > 0
        template query(column: column)
          failed_rows: SELECT id ${FROM} WHERE \${column} < 0
      `,
    });
    await database.createTable("t", {
      columns: { id: "integer", wind: "integer", gust: "integer", sky: "text" },
      rows: [
        [1, 10, 5, "sun"],
        [2, 20, 5, "rain"],
        [3, 100, 7, null],
        [4, 30, null, "snow"],
        [5, 0, 9, null],
      ],
    });
    await database.createTable("kinds", { columns: { name: "text" }, rows: [["sun"], ["rain"], ["snow"]] });
  });

  it("holds a template's columns to the rule's own nulls", () =>
    expecting("t", {
      "use: in_range(gust, 0, 50)\nnulls: fail": "fail: 1 of 5 rows fails; 1 of them is NULL",
      "use: in_range(gust, 0, 8)\nnulls: warn": "fail: 1 of 5 rows fails; 1 is NULL",
      "use: positive(gust)\nnulls: warn": "warn: 0 of 5 rows fail; 1 is NULL",
      "use: positive(gust)\nnulls: pass": "pass: 0 of 5 rows fail",
      "use: lowercase(sky)\nnulls: fail": "fail: 2 of 5 rows fail; 2 of them are NULL",
      "use: required_when(id, sky, ['sun'])\nnulls: warn": "warn: 0 of 5 rows fail; 2 are NULL",
      "use: not_null(gust)\nnulls: fail": "fail: 1 of 5 rows fails",
      "use: references(sky, kinds, name)\nnulls: fail": "fail: 2 of 5 rows fail; 2 of them are NULL",
      "use: unique(gust)\nnulls: fail": "fail: 3 of 5 rows fail; 1 of them is NULL",
      "use: min_group_size(gust, 2)\nnulls: fail": "fail: 3 of 5 rows fail; 1 of them is NULL",
      "use: unique(sky)\nnulls: warn": "warn: 0 of 5 rows fail; sky is NULL in 2 rows",
      "use: unique(id)\nnulls: fail": "pass: 0 of 5 rows fail",
      "use: max(gust)\nfail: > 50\nnulls: fail": "fail: 9; gust is NULL in 1 row",
      "use: guarded(gust)\nnulls: fail": "fail: 1 of 5 rows fails; 1 of them is NULL",
      "use: unguarded(gust, id)\nnulls: fail": "pass: 0 of 5 rows fail",
      "use: query(gust)\nnulls: fail": "fail: 0 rows fail; gust is NULL in 1 row",
    }));

  it("shows the rows that it counts, and leaves templates alone under a dataset's nulls", async () => {
    for (const [use, ids] of Object.entries({ "unique(gust)": "1,2,4", "in_range(gust, 0, 8)": "4,5" })) {
      await judged(project, "t", { r: `use: ${use}\nnulls: fail` });
      const rows = (await allFailedRows(project, "t.r")).slice(1);
      assert.equal(String(rows.map(([id]) => id).sort()), ids);
    }
    await expecting("t\n  nulls: fail", { "use: positive(gust)": "pass: 0 of 5 rows fail" });
  });

  it("doubts the failing rows that a negative where loses to NULL, and no others", () => {
    const lost = `; a NULL in "where" leaves out 1 row that would fail`;
    const calm = (where: string): string => `expect: wind < 50\nwhere: ${where}`;
    return expecting("t", {
      [calm("sky != 'snow' -- all the others")]: `warn: 0 of 2 rows fail${lost}`,
      [calm("id BETWEEN 1 AND 4 AND (sky NOT IN ('snow') OR id = 9)")]: `warn: 0 of 2 rows fail${lost}`,
      [calm("NOT (sky = 'snow')\nnulls: fail")]: `fail: 0 of 2 rows fail${lost}`,
      "use: in_range(wind, 0, 50)\nwhere: sky NOT LIKE 's%'": `warn: 0 of 1 row fails${lost}`,
      [calm("sky != 'snow'\nnulls: pass")]: "pass: 0 of 2 rows fail",
      [calm("sky = 'sun'")]: "pass: 0 of 1 row fails",
      [calm("sky <> ''")]: "pass: 0 of 3 rows fail",
      [calm("sky NOT IN ('')")]: "pass: 0 of 3 rows fail",
      [calm("NOT (sky = '')")]: "pass: 0 of 3 rows fail",
      "expect: wind <> 30\nwhere: gust <> 0.0": "pass: 0 of 4 rows fail",
      "expect: wind <> 30\nwhere: gust <> 0.5": `warn: 0 of 4 rows fail${lost}`,
      [calm("sky NOT IN ('', 'snow')")]: `warn: 0 of 2 rows fail${lost}`,
      ...(/postgres|duckdb/.test(database.dialect) && { [calm("sky !~ 'snow'")]: `warn: 0 of 2 rows fail${lost}` }),
      [calm("sky = 'sun' AND id != 9")]: "pass: 0 of 1 row fails",
      [calm("sky != 'snow' AND sky IS NOT NULL")]: "pass: 0 of 2 rows fail",
      [calm("sky != 'snow' OR sky IS NULL")]: "fail: 1 of 4 rows fails",
      [calm("sky != 'snow' AND id != 3")]: "pass: 0 of 2 rows fail",
    });
  });

  it("warns of the rows that a dataset's negative where loses to NULL", async () => {
    const unchecked = async (keys: string): Promise<string[]> => {
      project.write({ "rules.dqrule": `dataset t\n  ${keys}\n  rule r\n    expect: wind < 50\n` });
      const { results } = await project.run();
      return results.filter(({ id }) => id === "t.unchecked_rows").map((one) => `${one.outcome}: ${one.message}`);
    };
    assert.match(String(await unchecked("where: sky != 'snow'")), /^warn: a NULL in "where" hides 2 rows from every/);
    assert.match(String(await unchecked("where: sky != 'snow' AND id < 5")), / hides 1 row /);
    for (const keys of ["sky = 'sun'", "id != 3", "sky != 'x' AND sky IS NOT NULL", "sky != 'x'\n  nulls: pass"])
      assert.deepEqual(await unchecked(`where: ${keys}`), [], keys);
  });

  it("refuses AND for OR, and OR for AND, where no row could differ", () => {
    const [none, every] = [
      "No value meets both of these. Did you mean OR?",
      "Every value meets one of these. Did you mean AND?",
    ];
    return expecting("t", {
      "forbid: wind < 0 AND wind > 50": `error: ${none}`,
      "forbid: id > 0 AND (wind <= -1) AND (wind >= 1e2)": `error: ${none}`,
      "forbid: sky = 'sun' AND sky = 'rain'": `error: ${none}`,
      "expect: wind >= 0 OR wind <= 50": `error: ${every}`,
      "expect: sky != 'sun' OR sky != 'rain'": `error: ${every}`,
      "expect: wind < 50\nwhere: id = 1 AND id = 2": `error: ${none}`,
      "expect: 5 < wind OR wind < 50": `error: ${every}`,
      "forbid: abs(wind) < 5 AND abs(wind) > 50": `error: ${none}`,
      "expect: sky NOT LIKE 's%' OR sky NOT LIKE 'r%'": `error: ${every}`,
      "expect: sky NOT IN ('sun', 'snow') OR sky NOT IN ('rain')": `error: ${every}`,
      "forbid: wind IN (10, 20) AND wind = 30": `error: ${none}`,
      "expect: 50 < wind OR wind < 5": "fail: 3 of 5 rows fail",
      "forbid: sky LIKE 's%' AND sky LIKE 'su%'": "fail: 1 of 5 rows fails; 2 are NULL",
      "forbid: sky LIKE 's%' AND sky LIKE '%n'": "fail: 1 of 5 rows fails; 2 are NULL",
      "forbid: sky LIKE 's%' AND sky = 'sun'": "fail: 1 of 5 rows fails; 2 are NULL",
      "forbid: wind IN (10, 20) AND wind IN (20, 30)": "fail: 1 of 5 rows fails",
      ...(/postgres|duckdb/.test(database.dialect) && {
        "forbid: 1 = ANY(ARRAY[id, wind]) AND 10 = ANY(ARRAY[id, wind])": "fail: 1 of 5 rows fails",
      }),
      "forbid: wind IN (10, 20) AND wind > 15": "fail: 1 of 5 rows fails",
      "forbid: wind IN (10, 20) AND wind NOT IN (30)": "fail: 2 of 5 rows fail",
      "forbid: wind < 0 OR wind > 50": "fail: 1 of 5 rows fails",
      "expect: wind >= 0 AND wind <= 50": "fail: 1 of 5 rows fails",
      "expect: wind > 9 AND wind < 10.5": "fail: 4 of 5 rows fail",
      "expect: wind = 10 OR wind = 20": "fail: 3 of 5 rows fail",
      "expect: wind <> 10 AND wind <> 20": "fail: 2 of 5 rows fail",
      "expect: wind < 50 OR wind = 100": "pass: 0 of 5 rows fail",
      "expect: id > 2 AND wind > 0 OR wind < 50": "pass: 0 of 5 rows fail",
      "forbid: wind < 0 AND id > 50": "pass: 0 of 5 rows fail",
    });
  });

  it("refuses a column that is compared with itself", () => {
    const refused = "error: Both sides are the same column. Write each with the alias of its own table.";
    const orphans = (test: string): string =>
      `failed_rows: SELECT * ${FROM} a WHERE NOT EXISTS (SELECT 1 FROM t b WHERE ${test})`;
    return expecting("t", {
      "expect: wind >= wind": refused,
      [orphans("id = id")]: refused,
      [orphans("b.id = id")]: refused,
      [orphans("ABS(b.id) = abs( id )")]: refused,
      [`failed_rows: SELECT a.* ${FROM} a JOIN kinds k ON k.name = name`]: refused,
      "forbid: wind <> wind":
        "error: Both sides are the same column, whose type has no NaN. To find missing values, use not_null.",
      "expect: wind + 1 > wind + 2": "fail: 5 of 5 rows fail",
      [`failed_rows: SELECT count(*) AS n ${FROM} HAVING count(DISTINCT gust) <> count(gust)`]: "fail: 1 row fails",
      [orphans("abs(id) = abs(a.wind)")]: "fail: 5 rows fail",
      [orphans("id = a.id")]: "pass: 0 rows fail",
      [orphans("b.id = a.id")]: "pass: 0 rows fail",
      [orphans("b.id = a.wind")]: "fail: 5 rows fail",
    });
  });

  // Trino has no name for a column that USING has merged but the bare one.
  if (database.dialect !== "trino")
    it("lets a column be compared with the one that USING has merged it into", () =>
      expecting("t", {
        "failed_rows: SELECT id FROM t a RIGHT JOIN t b USING (id) WHERE a.id <> id": "pass: 0 rows fail",
      }));

  it("lets each take in the column that the others are compared with", async () => {
    const rules = "dataset t\n  rule r\n    each: id, wind\n    expect: ${column} <= wind\n";
    const { results } = await project.write({ "rules.dqrule": rules }).run();
    assert.deepEqual(
      results.map(({ outcome }) => outcome),
      ["fail", "pass"],
    );
  });

  it("refuses a subquery that lists the outer row's own column, in a run, in its rows and in a check", async () => {
    const message = "sky is no column of kinds, so each row would be compared with itself. Name one of its columns.";
    await expecting("t", {
      [`failed_rows: SELECT * ${FROM} WHERE sky NOT IN (SELECT sky FROM kinds)`]: `error: ${message}`,
      "expect: sky IN (SELECT DISTINCT sky FROM kinds k)": `error: ${message}`,
      [`failed_rows: SELECT * ${FROM} WHERE sky NOT IN (SELECT name FROM kinds WHERE name = sky)\nwhere: id < 3`]:
        "pass: 0 rows fail",
      [`failed_rows: SELECT * ${FROM} a WHERE NOT EXISTS (SELECT 1 FROM kinds WHERE sky = a.sky)\nwhere: id < 3`]: `error: ${message}`,
      "expect: EXISTS (SELECT 1 FROM kinds WHERE lower(t.sky) = lower(sky))": `error: ${message}`,
      "expect: lower(sky) IN (SELECT lower(sky) FROM kinds)": `error: ${message}`,
      "expect: (sky, sky) IN (SELECT name, sky FROM kinds)": `error: ${message}`,
      "expect: sky = (SELECT sky FROM kinds WHERE name = 'sun')": `error: ${message}`,
      "expect: sky = ANY (SELECT sky FROM kinds)": `error: ${message}`,
      "forbid: sky <> ALL (SELECT sky FROM kinds)": `error: ${message}`,
      "expect: id > 0\nwhere: sky IN (SELECT trim(sky) AS s FROM kinds)": `error: ${message}`,
      [`failed_rows: SELECT * ${FROM} a WHERE a.sky NOT IN (SELECT a.sky FROM kinds)`]: `error: a.${message}`,
      ...(database.dialect !== "trino" && {
        "forbid: sky IN (SELECT coalesce(name, sky) FROM kinds)": "fail: 3 of 5 rows fail; 2 are NULL",
        "expect: 10 IN (SELECT wind UNION ALL SELECT id)": "fail: 4 of 5 rows fail",
        "expect: wind < (SELECT id * count(*) FROM kinds)": "fail: 4 of 5 rows fail",
      }),
      "expect: id IN (SELECT id FROM t)": "pass: 0 of 5 rows fail",
    });
    project.write({ "rules.dqrule": "dataset t\n  rule r\n    expect: sky IN (SELECT sky FROM kinds)\n" });
    await assert.rejects(allFailedRows(project, "t.r"), { message });
    project.write({ "rules.dqrule": "" });
    const found = await check(project, "dataset u\n  table: t\n  rule r\n    expect: sky IN (SELECT sky FROM kinds)\n");
    project.write({ "a.dqrule": "" });
    assert.deepEqual(
      found.map((each) => [each.word, each.message]),
      [["sky", message]],
    );
  });

  it("lets a column that may hold NaN be compared with itself", async () => {
    await database.createTable("n", { columns: { f: "float", d: "decimal" }, rows: [[1.5, 1.5]] });
    const passed = "pass: 0 of 1 row fails";
    const decimals = database.dialect === "postgres" && { "forbid: d <> d": passed, "expect: d = d": passed };
    await expecting("n", { "forbid: f <> f": passed, "expect: f = f": passed, ...decimals });
  });

  it("refuses a column's name in quotes where no column is read", () => {
    const refused = (name: string): string =>
      `error: '${name}' is text, the same in every row. For the column, take the quotes off.`;
    return expecting("t", {
      "metric: count(*) - count('gust')\nfail: > 0": refused("gust"),
      "metric: sum('wind')\nfail: > 0": refused("wind"),
      "expect: trim('sky') <> ''": refused("sky"),
      "expect: 'wind' > -1": refused("wind"),
      "metric: count('x')\nfail: > 0": "fail: 5 (fail > 0)",
      "forbid: lower('sky') = lower(sky)\nnulls: pass": "pass: 0 of 5 rows fail; 2 are NULL",
      "forbid: 'sky' IN (sky, 'x')\nnulls: pass": "pass: 0 of 5 rows fail; 2 are NULL",
    });
  });

  if (database.dialect === "postgres")
    it("still judges the rows that a where keeps from an error", () =>
      expecting("t", {
        "expect: 100 / wind > 0\nwhere: sky != 'snow'": `warn: 0 of 2 rows fail; a NULL in "where" leaves out 2 rows that cannot be tested`,
      }));
});
