import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { openProject, type Project } from "../../server/src/api";
import { TestProject } from "../support/project";

const ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n";

describe("running from a program", () => {
  let folder: TestProject;
  let project: Project;
  beforeEach(async () => {
    folder = await TestProject.onSqlite(
      "CREATE TABLE t (a int); INSERT INTO t VALUES (1), (-9007199254740993), (NULL)",
      {
        "rules/t.dqrule": "dataset t\n  rule positive\n    library: money\n    expect: a > 0\n",
      },
    );
    project = await openProject(folder.path("rules"));
  });
  afterEach(() => project.close());

  it("gives the command line's report", async () => {
    const report = await project.run({ date: "2026-11-25..2026-11-26", rows: 5, libraries: "money", record: false });
    const { stdout } = folder.cli([
      "run",
      "--format",
      "json",
      "--date",
      "2026-11-25..2026-11-26",
      "--rows",
      "5",
      "--no-record",
    ]);
    assert.deepEqual(report, JSON.parse(stdout));
    assert.deepEqual(
      report.results.map(({ date, failed }) => [date, failed]),
      [
        ["2026-11-25", 1],
        ["2026-11-26", 1],
      ],
    );
    assert.equal(existsSync(folder.path(".dqrule")), false);
  });

  it("reads rows as they were when they were added", async () => {
    const rows = [{ id: 1, big: 2n ** 60n + 1n, since: new Date("1950-01-01T00:00:00Z") }];
    project.addDataset({ name: "given", rows });
    rows[0].id = 2;
    project.addRule({ dataset: "given", name: "early", forbid: "since < '1956-11-01'" });
    const found = [];
    for await (const row of project.failedRows("given.early")) found.push(row);
    assert.deepEqual(found, [{ id: "1", big: "1152921504606846977", since: "1950-01-01 00:00:00+00:00" }]);
  });

  it("keeps both of two columns with one name", async () => {
    project.addRule({ name: "twice", failed_rows: "SELECT 1 AS id, 2 AS id" });
    const found = [];
    for await (const row of project.failedRows("twice")) found.push(row);
    assert.deepEqual(found, [{ id: "1", id_2: "2" }]);
  });

  it("hands over results as they finish, and aborts the rest", async () => {
    project.addRule({ name: "endless", metric: ENDLESS, fail: "> 0" });
    const stop = new AbortController();
    const seen: string[] = [];
    const { results } = await project.run({ signal: stop.signal, onResult: ({ id }) => (seen.push(id), stop.abort()) });
    assert.deepEqual(seen, ["t.positive", "endless"]);
    assert.deepEqual(results.map(({ id, outcome }) => `${id} ${outcome}`).sort(), ["endless error", "t.positive fail"]);
    assert.equal((await project.run({ rules: "t.*" })).results[0].outcome, "fail");
  });

  it("stops and rejects when a listener throws", async () => {
    project.addRule({ name: "endless", metric: ENDLESS, fail: "> 0" });
    await assert.rejects(project.run({ onResult: () => assert.fail("mine") }), /mine/);
  });

  it("stops a run and a stream of rows on close", async () => {
    project.addRule({ name: "endless", metric: ENDLESS, fail: "> 0" });
    project.addRule({ name: "many", failed_rows: ENDLESS.replace("count(*)", "i") });
    const rows = project.failedRows("many")[Symbol.asyncIterator]();
    assert.deepEqual((await rows.next()).value, { i: "1" });
    const running = project.run({ rules: "endless" });
    await project.close();
    assert.equal((await running).results[0].outcome, "error");
    await assert.rejects(rows.next(), /abort/i);
    await assert.rejects(project.run(), /closed/);
  });

  it("rejects options that would run something else than was meant", async () => {
    const refused: [object, RegExp][] = [
      [{ rule: "t.*" }, /no option "rule". Did you mean rules\?/],
      [{ rules: ["t.positiv"] }, /Did you mean t.positive\?/],
      [{ paths: ["rules", "other"] }, /other holds no rule file/],
      [{ date: "2026-02-30" }, /"date" is not valid/],
      [{ now: new Date(NaN) }, /"now" is not valid/],
      [{ rows: -1 }, /"rows" takes a whole number/],
      [{ failOn: ["warning"] }, /"failOn" takes/],
    ];
    for (const [options, message] of refused) await assert.rejects(project.run(options), message);
    await assert.rejects(openProject(folder.path("nowhere")), /There is no folder/);
    await assert.rejects(project.failedRows("t.other")[Symbol.asyncIterator]().next(), /There is no rule "t.other"/);
  });

  it("gives each error a code", async () => {
    await assert.rejects(project.run({ rows: -1 }), { code: "usage" });
    await assert.rejects(project.run({ rules: ["t.positiv"] }), { code: "not-found" });
    assert.throws(() => project.addRule({ dataset: "t", name: "n", expect: "id > 0", fail: "often" }), {
      code: "invalid",
    });
    project.addRule({ dataset: "t", name: "typo", use: "not_null(idd)" });
    await assert.rejects(project.failedRows("t.typo")[Symbol.asyncIterator]().next(), { code: "unknown-column" });
  });
});
