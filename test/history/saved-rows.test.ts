import assert from "node:assert/strict";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { describeEngines } from "../support/engines";
import { TestProject } from "../support/project";
import { filesUnder, noon } from "./support";

const CSV = "day,name,amount\n2026-05-01,Zelda,-1.50\n2026-05-01,Ann,2.00\n2026-05-02,,-3.25\n";
const rules = (save: boolean) =>
  `dataset t\n  file: t.csv\n  partition: day\n  rule r\n    expect: amount > 0\n    warn: > 5\n    save_failed_rows: ${save}\n`;
const BOTH_DAYS = { dates: ["2026-05-01", "2026-05-02"], nowMs: noon("2026-05-03") };
const rowFiles = (project: TestProject) =>
  filesUnder(project.path(".dqrule")).filter((path) => /rows.*json$/.test(path));

describe("save_failed_rows", () => {
  it("is off by default, and with --no-record, so that no cell reaches the disk", async () => {
    const project = new TestProject({ "t.csv": CSV });
    await project.results(rules(false), { ...BOTH_DAYS, sampleRows: 5 });
    await project.results(rules(true), { ...BOTH_DAYS, record: false });
    assert.doesNotMatch(
      filesUnder(project.path(".dqrule"))
        .map((path) => readFileSync(path, "utf8"))
        .join(),
      /Zelda/,
    );
    const { status, stderr } = project.write({ "rules.dqrule": rules(false) }).cli(["rows", "t.r", "--saved"]);
    assert.deepEqual(
      [status, stderr],
      [2, "dqrule: No failed rows of t.r are saved. Give it save_failed_rows: true, and run it.\n"],
    );
  });

  it("keeps each date's rows after the source has changed, for their owner's eyes only", async () => {
    const project = new TestProject({ "t.csv": CSV });
    await project.results(rules(true), BOTH_DAYS);
    project.write({ "t.csv": "gone" });
    assert.equal(
      project.cli(["rows", "t.r", "--saved", "--date", "2026-05-01"]).stdout,
      "day,name,amount\n2026-05-01,Zelda,-1.50\n",
    );
    assert.deepEqual(project.cli(["rows", "t.r", "--saved", "--format", "jsonl"]), {
      status: 0,
      stdout: '{"day":"2026-05-02","name":null,"amount":-3.25}\n',
      stderr: "These rows were saved for 2026-05-02.\n",
    });
    assert.match(
      project.cli(["rows", "t.r", "--saved", "--date", "2026-04-01"]).stderr,
      /The newest are for 2026-05-02, 2026-05-01/,
    );
    if (process.platform !== "win32") assert.equal(statSync(rowFiles(project)[0]!).mode & 0o077, 0);
    writeFileSync(rowFiles(project)[1]!, '{"format":1,"col');
    assert.match(project.cli(["rows", "t.r", "--saved"]).stderr, /2026-05-02\.json is damaged/);
  });

  it("drops a date's rows once they are mended, and all rows after 30 days", async () => {
    const project = new TestProject({ "t.csv": CSV });
    await project.results(rules(true), BOTH_DAYS);
    await project.write({ "t.csv": CSV.replace("-1.50", "1.50") }).run(BOTH_DAYS);
    const mended = project.cli(["rows", "t.r", "--saved", "--date", "2026-05-01"]);
    assert.deepEqual(mended, { status: 0, stdout: "", stderr: "No row failed on 2026-05-01.\n" });
    await project.results(rules(false), { nowMs: noon("2026-06-02") });
    assert.equal(rowFiles(project).length, 1);
    await project.run({ nowMs: noon("2026-06-03") });
    assert.equal(rowFiles(project).length, 0);
  });

  it("does not replace a past date's rows with today's, where the rows do not depend on the date", async () => {
    const project = new TestProject({ "t.csv": CSV, "rules.dqrule": rules(true).replace("  partition: day\n", "") });
    await project.run({ nowMs: noon("2026-05-01") });
    await project.write({ "t.csv": CSV.replace("Zelda", "Yves") }).run(BOTH_DAYS);
    const names = rowFiles(project).map((path) => JSON.parse(readFileSync(path, "utf8")).rows[0][1]);
    assert.deepEqual(names, ["Zelda", "Yves"]);
  });

  it("stops at the cap, and says so", async () => {
    const rule = (name: string, query: string) => `  rule ${name}\n    failed_rows: ${query}\n`;
    const project = new TestProject({ "t.csv": CSV });
    const text = `dataset t\n  file: t.csv\n  save_failed_rows: true\n${rule("many", "FROM range(100001)")}${rule("wide", "SELECT repeat('x', 999999) FROM range(21)")}`;
    const results = await project.results(text);
    assert.equal(results["t.many"]!.message, "100,001 rows fail; only the first 100,000 rows could be saved");
    assert.equal(results["t.wide"]!.message, "21 rows fail; only the first 20 rows could be saved");
    const { stdout, stderr } = project.cli(["rows", "t.many", "--saved", "--format", "jsonl"]);
    assert.equal(stdout.trimEnd().split("\n").length, 100_000);
    assert.match(stderr, /More rows failed/);
  });
});

describeEngines("saved rows", (database) => {
  it("are the rule's failed rows", async () => {
    await database.createTable("t", {
      columns: { id: "bigint", name: "text" },
      rows: [
        ["9007199254740993", null],
        [1, "Ann"],
      ],
    });
    const project = new TestProject({ "project.dqrule": database.connection() });
    await project.results("dataset t\n  rule r\n    use: not_null(name)\n    save_failed_rows: true\n");
    assert.equal(project.cli(["rows", "t.r", "--saved"]).stdout, "id,name\n9007199254740993,\n");
  });
});
