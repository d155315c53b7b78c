import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { parse } from "csv-parse/sync";
import { onSqlite } from "../support/admin";
import { dedent, TestProject } from "../support/project";

const TABLES = `
  CREATE TABLE notes (id INTEGER, amount NUMERIC, note TEXT);
  INSERT INTO notes VALUES (1, 5, 'fine'), (2, -3.5, NULL), (3, -1, 'NULL'), (4, -2, ''), (5, -4, '=1+2'),
    (9007199254740993, -5, 'a' || char(27) || '[2Jb' || char(10) || 'c')`;
const RULES = "dataset notes\n  rule positive\n    expect: amount > 0\n  rule known\n    use: not_null(id)\n";

describe("the command line", () => {
  let project: TestProject;
  before(async () => (project = await TestProject.onSqlite(TABLES, { "rules/notes.dqrule": RULES })));

  it("reports a failure with its place, reason and rows, and then a summary", () => {
    const { status, stdout, stderr } = project.cli(["run", "--rows", "4", "--now", "2026-11-27T08:00Z"]);
    const expected = dedent(`
      FAIL notes.positive  rules/notes.dqrule:2
          5 of 6 rows fail

          id  amount  note
           2    -3.5  NULL
           3      -1  "NULL"
           4      -2  ""
           5      -4  =1+2
          and 1 more row: dqrule rows notes.positive --date 2026-11-27

      notes  2026-11-27  1 failed, 1 passed

      Blocked. 1 failed, 1 passed
    `);
    assert.deepEqual([status, stdout.replace(/ in [\d.]+ s/, "").replaceAll("\\", "/"), stderr], [1, expected, ""]);
  });

  it("shows no cell when its output is not a terminal, and no control character ever", () => {
    assert.doesNotMatch(project.cli(["run"]).stdout, /-3\.5/);
    assert.equal(JSON.parse(project.cli(["run", "--format", "json"]).stdout).results[0].sample, null);
    assert.ok(project.cli(["run", "--rows", "9"]).stdout.includes(String.raw`a\u001b[2Jb\nc`));
  });

  it("exits with 0, 1 or 2, and shows no stack", () => {
    const exits = {
      "run --rule notes.known": 0,
      "run rules": 1,
      "run --rule nothing": 2,
      "run gone.dqrule": 2,
      "run db.sqlite": 2,
      "run --date 2026-02-30": 2,
      "run --date 2026-02-03..2026-02-01": 2,
      "run --date 2000-01-01..2026-01-01": 2,
      "run --now soon": 2,
      "run --fail-on warm": 2,
      "run --env gone": 2,
      "run --output rules": 2,
      "rows notes.gone": 2,
      rnu: 2,
      "--help": 0,
    };
    for (const [line, code] of Object.entries(exits)) {
      const { status, stderr } = project.cli(line.split(" "));
      assert.equal(status, code, line);
      assert.equal(stderr !== "", code === 2, line);
      assert.doesNotMatch(stderr, /\n\s+at /, line);
    }
  });

  it("writes a report to a file", () => {
    const { status, stdout } = project.cli(["run", "--format", "json", "--output", "out/report.json"]);
    const { version, blocked } = JSON.parse(readFileSync(project.path("out/report.json"), "utf8"));
    assert.deepEqual([status, stdout, version, blocked], [1, "", 1, true]);
  });

  it("exports CSV in which NULL is not empty text, no text is a formula, and numbers stay numbers", () => {
    const expected = `id,amount,note\n2,-3.5,\n3,-1,NULL\n4,-2,""\n5,-4,'=1+2\n9007199254740993,-5,"a\x1b[2Jb\nc"\n`;
    assert.equal(project.cli(["rows", "notes.positive"]).stdout, expected);
    assert.equal(project.cli(["rows", "notes.known"]).stdout, "id,amount,note\n");
  });

  it("exports JSON Lines with every digit", () => {
    const lines = project.cli(["rows", "notes.positive", "--format", "jsonl"]).stdout.split("\n");
    assert.equal(lines[0], `{"id":2,"amount":-3.5,"note":null}`);
    assert.match(lines[4]!, /^\{"id":9007199254740993,/);
  });

  it("counts and exports all failed rows, however few are shown", async () => {
    const numbers = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 250) SELECT i, i FROM n";
    const many = await TestProject.onSqlite(TABLES, {
      "r.dqrule": `rule many\n  failed_rows: ${numbers}\n  fail: > 200`,
    });
    const [{ outcome, failed, sample }] = JSON.parse(
      many.cli(["run", "--format", "json", "--rows", "100"]).stdout,
    ).results;
    assert.deepEqual([outcome, failed, sample.rows.length], ["fail", 250, 100]);
    assert.equal(parse(many.cli(["rows", "many"]).stdout).length, 251);
    assert.match(many.cli(["rows", "many", "--format", "jsonl"]).stdout, /^\{"i":1,"i_2":1\}\n/);
  });

  it("stops an endless export when its reader leaves, and leaves no half file when it is interrupted", async () => {
    const numbers = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n";
    const endless = await TestProject.onSqlite(TABLES, {
      "r.dqrule": `rule all\n  failed_rows: ${numbers}`,
      "out/a.csv": "old",
    });
    const piped = endless.start(["rows", "all"]);
    await once(piped.child.stdout, "data");
    piped.child.stdout.destroy();
    assert.deepEqual([(await piped.ended).status, piped.output.stderr], [0, ""]);

    const { child, ended } = endless.start(["rows", "all", "--output", "out/a.csv"]);
    while (readdirSync(endless.path("out")).length < 2) await new Promise((resolve) => setTimeout(resolve, 20));
    child.kill("SIGINT");
    assert.equal((await ended).status, 2);
    assert.deepEqual(
      [readdirSync(endless.path("out")), readFileSync(endless.path("out/a.csv"), "utf8")],
      [["a.csv"], "old"],
    );
  });

  it("compiles SQL that the engine itself can run", async () => {
    const statements = project.cli(["compile"]).stdout.split(";\n\n").filter(Boolean);
    assert.match(
      statements[0]!,
      /^-- notes: one scan for\n-- {3}notes.if_empty\n-- {3}notes.positive\n-- {3}notes.known\nSELECT/,
    );
    assert.equal(String((await onSqlite(project.path("db.sqlite"), statements[0]!))[0]![0]), "6");
    assert.equal((await onSqlite(project.path("db.sqlite"), statements[1]!)).length, 5);
  });

  it("starts a project that passes, and overwrites nothing", () => {
    const fresh = new TestProject();
    assert.deepEqual([fresh.cli(["init"]).status, fresh.cli(["run"]).status], [0, 0]);
    const taken = new TestProject({ "data/sample.csv": "mine" });
    assert.deepEqual([taken.cli(["init"]).status, existsSync(taken.path("project.dqrule"))], [2, false]);
  });

  it("runs one rule file beside one CSV file with no set-up", () => {
    const bare = new TestProject({
      "a.csv": "id\n1\n-1\n",
      "a.dqrule": "dataset a\n  file: a.csv\n  rule r\n    expect: id > 0\n",
    });
    assert.equal(JSON.parse(bare.cli(["run", "--format", "json"]).stdout).results[0].failed, 1);
  });

  it("leaves out dot folders, node_modules and other projects", () => {
    const broken = "nonsense";
    project.write({
      ".old/a.dqrule": broken,
      "node_modules/a.dqrule": broken,
      "other/project.dqrule": "",
      "other/a.dqrule": broken,
    });
    assert.equal(project.cli(["run"]).status, 1);
    assert.equal(project.cli(["run", "other"]).status, 2);
  });
});
