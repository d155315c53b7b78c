import assert from "node:assert/strict";
import fc from "fast-check";
import { datesFrom } from "../../server/src/base/time/dates";
import { Sources } from "../../server/src/catalog/sources";
import { loadProject } from "../../server/src/project/disk/load";
import { runRules } from "../../server/src/run/run-rules";
import { describeEngines } from "../support/engines";
import { TestProject } from "../support/project";

const DAYS = datesFrom("2026-11-01", "2026-11-06");
const cell = fc.option(fc.integer({ min: -3, max: 3 }), { freq: 5 });
// No row falls on the third day.
const ROWS = fc.sample(fc.tuple(fc.constantFrom(...DAYS.toSpliced(2, 1)), cell, cell), { seed: 7, numRuns: 80 });

/** Runs on the real engine, and notes each query on its way there. */
async function runCounting(project: TestProject, rules: string, options = {}) {
  const sent: string[] = [];
  const sources = new Sources({ root: project.write({ "rules.dqrule": rules }).root });
  const model = loadProject(project.root);
  const engine = sources.forConnection(model.defaultConnection!);
  const query = engine.query.bind(engine);
  engine.query = (sql, more) => (sent.push(sql), query(sql, more));
  const { results } = await runRules(model, sources, { record: false, ...options }).finally(() => sources.close());
  return { results: results.filter(({ id }) => !id.endsWith("if_empty")), sent };
}

describeEngines("the planner", (db) => {
  let project: TestProject;
  before(async () => {
    const rows = ROWS.map(([day, a, b]) => [day, day.replaceAll("-", ""), a, b]);
    await db.createTable("t", { columns: { d: "date", ds: "text", a: "integer", b: "integer" }, rows });
    project = new TestProject({ "project.dqrule": db.connection() });
  });
  const metric = (sql: string, at: number, where?: string) =>
    `  rule r${at}\n    metric: ${sql}\n    fail: < -999\n${where ? `    where: ${where}\n` : ""}`;
  const plain = async (sql: string) =>
    (await db.admin(sql))[0]!.map((value) => (value === null ? null : Number(value)));
  const numbers = (results) => results.map(({ value }) => (value === null ? null : Number(value)));

  it("answers predicates and aggregates under any where in one scan, as plain SQL does", async () => {
    const aggregates = [
      "count(*)",
      "sum(a)",
      "max(a) - min(b)",
      "count(DISTINCT a)",
      "coalesce(sum(a * b), 0) + count(b)",
    ];
    const filters = ["1 = 1", "a > 0 OR b > 0", "b IS NULL", "a > 99"];
    const pairs = filters.flatMap((where) => aggregates.map((sql) => [sql, where] as const));
    const predicates = filters.map((where, at) => `  rule p${at}\n    expect: a > b\n    where: ${where}\n`);
    const rules = pairs.map(([sql, where], at) => metric(sql, at, where));
    const { results, sent } = await runCounting(project, `dataset t\n${[...rules, ...predicates].join("")}`);
    for (const [at, where] of filters.entries()) {
      const counts = "count(CASE WHEN a <= b THEN 1 END), count(*), count(*) - count(a + b)";
      const expected = await plain(`SELECT ${aggregates}, ${counts} FROM t WHERE ${where}`);
      // Where no row is left, a sum is 0.
      if (expected[0] === 0) expected[1] = 0;
      const { failed, tested, unknown } = results[pairs.length + at]!;
      assert.deepEqual([...numbers(results.slice(at * 5, at * 5 + 5)), failed, tested, unknown], expected, where);
    }
    // The other two find out why some metrics had no value.
    assert.ok(sent.length <= 3 && sent.slice(1).every((sql) => !/DISTINCT|a > b/.test(sql)), sent.join("\n"));
    assert.equal(sent[0]!.match(/count\(DISTINCT/g)!.length, filters.length);
  });

  it("computes equal metrics once", async () => {
    const rules = [metric("sum(a)", 0), metric("sum(a)", 1), metric("SELECT sum(a) FROM ${tableName}", 2)];
    const { results, sent } = await runCounting(project, `dataset t\n${rules.join("")}`);
    assert.deepEqual(numbers(results), Array(3).fill((await plain("SELECT sum(a) FROM t"))[0]));
    assert.equal(sent.join().match(/sum\(a\)/g)!.length, 1);
  });

  it("finds a rule that is wrong in itself with no second scan for the others", async () => {
    const rules = Array.from({ length: 12 }, (_, at) => metric(at === 7 ? "sum(nope)" : `count(*) + ${at}`, at));
    const { results, sent } = await runCounting(project, `dataset t\n${rules.join("")}`);
    assert.deepEqual(
      numbers(results),
      rules.map((_, at) => (at === 7 ? null : ROWS.length + at)),
    );
    assert.equal(results[7]!.outcome, "error");
    assert.equal(sent.filter((sql) => !sql.includes("nope")).length, 1);
  });

  for (const partition of ["d", "ds = '$[yyyymmdd]'"]) {
    it(`answers a range of dates together, with partition: ${partition}`, async () => {
      const rules = `dataset t\n  partition: ${partition}\n${metric("count(*)", 0)}${metric("sum(a)", 1, "b > 0")}`;
      const { results, sent } = await runCounting(project, rules, { dates: DAYS });
      const expected = DAYS.flatMap((day) => {
        const rows = ROWS.filter(([date]) => date === day);
        const terms = rows.filter(([, a, b]) => a !== null && b > 0).map(([, a]) => a);
        return [rows.length, terms.length === 0 ? null : terms.reduce((sum, a) => sum + a)];
      });
      assert.deepEqual(numbers(results), expected);
      assert.equal(
        sent
          .filter((sql) => sql.includes("sum(a)") || sql.includes("THEN a END"))
          .filter((sql) => !sql.includes("1 = 0")).length,
        1,
      );
    });
  }

  it("fetches failed rows only when they will be shown", async () => {
    const rules = "dataset t\n  rule bad\n    expect: a > 0\n  rule good\n    expect: ds IS NOT NULL\n";
    const counts = [
      (await runCounting(project, rules)).sent.length,
      (await runCounting(project, rules, { sampleRows: 2 })).sent.length,
    ];
    assert.deepEqual(counts, [1, 2]);
  });

  it("works out a predicate only on the rows that where lets through", async () => {
    const rules = "dataset t\n  rule r\n    where: b <> 0\n    expect: 6 / b > 0\n  rule s\n    expect: a < 9\n";
    const [{ failed, sample }] = (await runCounting(project, rules, { sampleRows: 99 })).results;
    const negative = ROWS.filter(([, , b]) => b < 0).length;
    assert.deepEqual([failed, sample!.rows.length], [negative, negative]);
  });

  if (db.dialect === "sqlite" || db.dialect === "postgres") {
    it("splits a scan at the engine's limit on columns", async () => {
      const rules = Array.from({ length: 2_100 }, (_, at) => metric(`count(*) + ${at}`, at));
      const { results, sent } = await runCounting(project, `dataset t\n${rules.join("")}`);
      assert.deepEqual(
        numbers(results),
        rules.map((_, at) => ROWS.length + at),
      );
      assert.equal(sent.length, 2);
    });
  }

  if (db.dialect === "postgres") {
    it("lets one slow rule run out of time once, and answers the others", async () => {
      const slow = new TestProject({ "project.dqrule": db.connection("db", { timeout: "3s" }) });
      const rules = `dataset t\n${metric("count(*)", 0)}  rule slow\n    expect: pg_sleep(a * 0 + 9) IS NULL\n`;
      const { results, sent } = await runCounting(slow, rules);
      assert.deepEqual(
        results.map(({ outcome }) => outcome),
        ["pass", "error"],
      );
      assert.equal(sent.filter((sql) => sql.includes("pg_sleep")).length, 1);
    });
  }
});
