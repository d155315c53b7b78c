import assert from "node:assert/strict";
import { loadProject } from "../../server/src/project/load";
import { statementsOf } from "../../server/src/run/statements";
import type { Catalog } from "../../server/src/sql/catalog";
import { UserError } from "../../server/src/text/location";
import { describeEngines } from "../support/engines";
import { TestProject } from "../support/project";
import { judged } from "./support";

describe("a metric that divides integers", () => {
  const columns = [
    { name: "bad", type: "integer", kind: "integer" },
    { name: "big", type: "bigint", kind: "integer" },
    { name: "price", type: "numeric(9,2)", kind: "decimal" },
    { name: "day", type: "date", kind: "date" },
  ] as const;
  const table = { schema: "public", isView: false, columns, primaryKey: [], foreignKeys: [] };
  const catalog: Catalog = { defaultSchemas: ["public"], tables: [{ ...table, name: "t" }] };
  const project = new TestProject({
    "project.dqrule": "connection db\n  type: postgres\n  url: postgres://u@localhost/d\n",
  });

  /** The SQL after each quick fix, or undefined when it is valid. */
  function fixed(metric: string, key = "metric"): string[] | undefined {
    const [head, tail] = [`dataset t\n  where: bad / 2 > 0\n  rule r\n    ${key}: `, "\n    fail: > 1\n"];
    const text = head + metric + tail;
    const [rule] = loadProject(project.write({ "rules.dqrule": text }).root).datasets[0].rules;
    assert.deepEqual(rule.problems, []);
    try {
      statementsOf(rule, catalog, { date: "2026-11-27", nowMs: 0 });
      return undefined;
    } catch (error) {
      assert.ok(error instanceof UserError && error.message.startsWith("One integer is divided"), String(error));
      return error.fixes?.map(({ edits }) =>
        edits
          .reduceRight((all, { location, text }) => all.slice(0, location.start) + text + all.slice(location.end), text)
          .slice(head.length, -tail.length),
      );
    }
  }

  it("is invalid wherever it stands, and each quick fix makes it valid", () => {
    assert.deepEqual(fixed("1 + 100 * sum(bad) / count(*)"), [
      "1 + 100 * sum(bad) * 1.0 / count(*)",
      "1 + floor(100 * sum(bad) / count(*))",
    ]);
    for (const metric of [
      "count(*) FILTER (WHERE price > 0.5) / nullif(count(*), 0)",
      "sum(CASE WHEN price < 0 THEN 1 ELSE 0 END) / count(*) * 100.0",
      "sum((price < 0)::int) / count(DISTINCT day)",
      "(count(*) - count(price)) / -count(*)",
      "avg(t.bad / 100)",
      "round(coalesce(max(big), 0) / 7, 2)",
      "CAST(sum(bad) / count(*) AS float)",
      "floor(sum(bad) / count(*) * 100)",
      "(SELECT count(*) FROM ${tableName}) / (SELECT count(*) FROM t)",
      "SELECT a / b FROM (SELECT sum(bad) AS a, count(*) b FROM ${tableName}) x",
      "WITH x AS (SELECT day, count(*) AS n FROM ${tableName} GROUP BY 1) SELECT min(n) / max(n) FROM x",
    ]) {
      const mended = fixed(metric);
      assert.equal(mended?.length, 2, metric);
      for (const each of mended) assert.equal(fixed(each), undefined, each);
    }
  });

  it("is valid where the fraction is kept, or dropped on purpose", () => {
    for (const metric of [
      "sum(price) / count(*)",
      "sum(big) / count(*)",
      "100.0 * -sum(bad) / count(*)",
      "sum(bad)::float / count(*)",
      "sum(bad) / CAST(count(*) AS double precision)",
      "avg(bad) / 2",
      "${float(sum(bad))} / count(*)",
      "floor((sum(bad) / 60 / 60))",
      "CAST(sum(bad) / 60 AS integer)",
      "(sum(bad) / 60)::bigint",
      "count(*) FILTER (WHERE day::text = '1/2')",
      "SELECT sum(n) / count(*) FROM (SELECT count(*) AS n FROM ${tableName} GROUP BY day) x",
    ]) {
      assert.equal(fixed(metric), undefined, metric);
    }
  });

  it("is invalid in a condition only where the quotient is compared with a fraction", () => {
    for (const condition of [
      "100.0 * (bad / big) > 2.5",
      "0.02 < bad / big",
      "(bad - big) / big < -0.02",
      "(bad - big) / big NOT BETWEEN -1 AND 0.1",
      "abs((bad - big) / big) > 0.02",
      "round(coalesce(bad / nullif(big, 0), 0), 2) > 0.02",
      "CAST(bad / big AS float) > 0.02",
      "(bad / big)::float > 0.02",
    ]) {
      const mended = fixed(condition, "forbid");
      assert.equal(mended?.length, 2, condition);
      for (const each of mended) assert.equal(fixed(each, "forbid"), undefined, each);
    }
    for (const condition of [
      "bad / 100 = 2",
      "bad / 100 NOT BETWEEN 2 AND 3 AND price > 0.5",
      "power(bad / 12, 0.5) > 0.5",
      "bad IN (big / 2, 1) AND 0.5 < price",
    ]) {
      assert.equal(fixed(condition, "forbid"), undefined, condition);
    }
  });
});

describeEngines("a share of 1 row in 40", (database) => {
  let project: TestProject;
  const truncates = ["sqlite", "postgres", "trino"].includes(database.dialect);

  before(async () => {
    project = new TestProject({
      "project.dqrule": database.connection(),
      "own.dqrule": "template share(of: column)\n  metric: sum(${of}) / count(*)\n",
    });
    const rows = Array.from({ length: 40 }, (_, at) => (at === 0 ? [1, 1] : [0, 0]));
    for (const name of ["t", "u"])
      await database.createTable(name, { columns: { bad: "integer", cost: "decimal(9,2)" }, rows });
  });

  it("is never taken for 0", async () => {
    const found = await judged(project, "t", {
      plain: "metric: sum(bad) / count(*)\nfail: > 0.02",
      template: "use: share(bad)\nfail: > 0.02",
      other: "metric: SELECT sum(bad) / count(*) FROM u\nfail: > 0.02",
      condition: "forbid: bad / 40 > 0.02",
      scaled: "metric: sum(bad) * 1.0 / count(*)\nfail: != 0.025",
      decimal: "metric: sum(cost) / count(*)\nfail: != 0.025",
      whole: "expect: bad / 40 < 1",
    });
    const refused = truncates ? /^error: .*One integer is divided by another/ : /^fail: (0\.025|1 of 40)/;
    for (const name of ["plain", "template", "other", "condition"]) assert.match(found[name], refused, name);
    assert.deepEqual([found.scaled, found.decimal], ["pass: 0.025", "pass: 0.025"]);
    assert.equal(found.whole, "pass: 0 of 40 rows fail");
  });

  if (database.dialect === "sqlite") {
    it("is found by check, at the slash", () => {
      project.write({ "rules.dqrule": "dataset t\n  rule r\n    metric: sum(bad) / count(*)\n    fail: > 0.02\n" });
      const { status, stdout } = project.cli(["check"]);
      assert.equal(status, 2);
      assert.match(stdout, /rules\.dqrule:3:22.*One integer is divided/);
    });
  }
});
