import assert from "node:assert/strict";
import { mock } from "node:test";
import { datesFrom } from "../../server/src/base/time/dates";
import { PooledEngine } from "../../server/src/engines/pooled-engine";
import type { RunOptions } from "../../server/src/run/options";
import { describeEngines } from "../support/engines";
import { TestProject } from "../support/project";

const DAYS = datesFrom("2026-10-01", "2026-11-27");
const NOW = "2026-11-28T06:00:00Z";

const RULES = `
  dataset t
    partition: day
    date: yesterday
    key: id

    rule positive
      expect: amount > 0
    rule large
      where: amount > 1
      metric: sum(amount)
      fail: < 1
    rule steady
      metric: count(*)
      verify: avg_7d
      fail: > 50%
    rule weekly
      metric: max(amount)
      verify: day_7
      fail: > 50%
    rule fresh
      use: freshness(day)
      fail: > 48h
    rule once
      use: unique(id)
    rule usual
      outliers: amount
    rule copied
      match: copy

  dataset copy
    table: t
    partition: day
    date: yesterday

  dataset newest
    table: t
    partition: day
    date: latest

    rule small
      expect: amount < 9
`;

describeEngines("dqrule compile", (db) => {
  before(async () => {
    const rows = DAYS.flatMap((day, at) => [1, 2, 3].map((amount) => [at * 3 + amount, day, amount]));
    await db.createTable("t", { columns: { id: "integer", day: "date", amount: "integer" }, rows });
  });
  afterEach(() => mock.restoreAll());

  /** The queries that the command prints for a run, less those that only showing failed rows would send. */
  function printed(project: TestProject): string[] {
    const { status, stdout, stderr } = project.cli(["compile", "--now", NOW]);
    assert.equal(status, 0, stderr);
    const sections = stdout.split(";\n\n").filter((one) => one !== "" && !one.includes("only to show or save"));
    return sections.map((section) => section.replace(/^(-- .*\n)+/, "")).sort();
  }

  /** The queries that reach the engine. */
  async function sent(project: TestProject, options: RunOptions = {}): Promise<string[]> {
    const query = mock.method(PooledEngine.prototype, "query");
    const { results } = await project.run({ nowMs: Date.parse(NOW), ...options });
    assert.deepEqual([...new Set(results.map(({ outcome }) => outcome))], ["pass"]);
    query.mock.restore();
    return query.mock.calls.map(({ arguments: [sql] }) => sql).sort();
  }

  it("prints the very queries that a run sends, with no history and with yesterday's", async () => {
    const project = new TestProject({ "project.dqrule": db.connection(), "rules.dqrule": RULES });
    const first = printed(project);
    assert.deepEqual(await sent(project, { record: false }), first);

    await sent(project, { nowMs: Date.parse(NOW) - 86_400_000 });
    const second = printed(project);
    assert.deepEqual(await sent(project), second);
    assert.notDeepEqual(second, first);
  });

  if (db.dialect === "duckdb") {
    it("prints the one reading of a file that the rules of an each share", async () => {
      const rules = "dataset t\n  file: t.csv\n  rule r\n    each: a, b, c, d\n    use: unique(${column})\n";
      const project = new TestProject({ "t.csv": "a,b,c,d\n1,2,3,4\n5,6,7,8\n", "rules.dqrule": rules });
      const queries = printed(project);
      assert.equal(queries.filter((sql) => sql.includes("dq_copies")).length, 1);
      assert.deepEqual(await sent(project), queries);
    });
  }
});
