import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { TestProject } from "../support/project";

describe("dqrule check", () => {
  const RULES = "dataset orders\n  rule a\n    expect: amuont > 0\n  rule b\n    use: not_null(id)\n    fail: < 0\n";
  const json = (folder: TestProject, ...args: string[]) => {
    const { status, stdout } = folder.cli(["check", "--format", "json", ...args]);
    return { status, diagnostics: JSON.parse(stdout).diagnostics };
  };
  const shop = (files: Record<string, string>) =>
    TestProject.onSqlite("CREATE TABLE orders (id integer, amount real)", files);

  it("prints located diagnostics, and exits 2 on an error", async () => {
    const folder = await shop({ "rules/a.dqrule": RULES });
    const { status, diagnostics } = json(folder);
    assert.equal(status, 2);
    assert.deepEqual(diagnostics[0], {
      ...{
        file: "rules/a.dqrule",
        line: 3,
        column: 13,
        endLine: 3,
        endColumn: 19,
        severity: "error",
        code: "unknown-column",
      },
      message: 'orders has no column "amuont". Did you mean amount?',
    });
    assert.match(
      folder.cli(["check"]).stdout,
      /a\.dqrule:3:13: error: [^]*:6:11: warning: [^]*1 error and 1 warning in 2 files\.\n$/,
    );
    assert.equal(folder.write({ "rules/a.dqrule": RULES.replace("amuont", "amount") }).cli(["check"]).status, 0);
    assert.ok(!existsSync(folder.path(".dqrule/history")));
  });

  it("checks names offline once a catalog is cached", async () => {
    const folder = await shop({ "a.dqrule": RULES });
    assert.equal(json(folder, "--offline").status, 0);
    const online = json(folder);
    folder.write({ "db.sqlite": "not a database" });
    assert.deepEqual(json(folder, "--offline"), online);
  });

  it("says once that a source cannot be reached, whichever file is asked about", () => {
    const folder = new TestProject({
      "project.dqrule": "connection db\n  type: sqlite\n  path: gone.sqlite\n",
      "a.dqrule": "dataset a\ndataset b\n",
    });
    const { status, diagnostics } = json(folder, "a.dqrule");
    assert.deepEqual(
      [status, diagnostics.length, diagnostics[0].file, diagnostics[0].line],
      [2, 1, "project.dqrule", 3],
    );
    assert.ok(diagnostics[0].message.includes(folder.path("gone.sqlite")) && !existsSync(folder.path("gone.sqlite")));
  });

  it("checks files, the SQL that joins them, and scripts' paths", () => {
    const folder = new TestProject({
      "a.csv": "id,b_id\n1,2\n",
      "b.csv": "id,name\n1,x\n",
      "a.dqrule": `
        dataset a
          file: a.csv
          rule joined
            failed_rows: SELECT 1 FROM \${tableName} JOIN b ON b.id = a.b_id WHERE b.nmae = ''
          rule fine
            use: references(b_id, b, id)
          rule script
            python: gone.py
        dataset b
          file: b.csv
        dataset late
          file: late/$[yyyymmdd].csv
          rule anything
            expect: x > 0
        dataset gone
          file: gone.csv
      `,
    });
    const summary = (...args: string[]) =>
      json(folder, ...args).diagnostics.map(({ line, code }: { line: number; code: string }) => `${line} ${code}`);
    assert.deepEqual(summary(), ["4 unknown-column", "8 missing-file", "16 unreadable-data"]);
    assert.deepEqual(summary("--offline"), ["4 unknown-column", "8 missing-file"]);
  });
});

describe("dqrule fmt", () => {
  it("lists with --check, writes without it, and leaves a file with a syntax error alone", () => {
    const [untidy, tidy, broken] = ["dataset  a\n    file:a.csv", "dataset a\n  file: a.csv\n", "dataset  b\n  oops\n"];
    const folder = new TestProject({ "a.dqrule": untidy });
    const read = (file: string) => readFileSync(folder.path(file), "utf8");
    assert.deepEqual(folder.cli(["fmt", "--check"]), { status: 1, stdout: "a.dqrule\n", stderr: "" });
    assert.equal(read("a.dqrule"), untidy);
    assert.equal(folder.cli(["fmt"]).status, 0);
    assert.equal(read("a.dqrule"), tidy);
    assert.deepEqual(folder.cli(["fmt", "--check"]), { status: 0, stdout: "", stderr: "" });
    const { status, stderr } = folder.write({ "b.dqrule": broken }).cli(["fmt"]);
    assert.deepEqual([status, read("b.dqrule")], [2, broken]);
    assert.match(stderr, /^b\.dqrule:2:3: error/);
  });
});
