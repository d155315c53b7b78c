import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { usePython } from "../measures/support";
import { TestProject } from "../support/project";

const ROOT = join(__dirname, "../..");

const PROGRAM = `
  const project = await openProject(".");
  project.addDataset({ name: "atm", rows: [{ name: "Ann", since: "1950-01-01" }], key: "name" });
  project.addRule({ dataset: "atm", name: "too_early", forbid: "since < '1956-11-01'", points: 1, per: "1%" });
  project.addRule({ dataset: "atm", name: "loaded", match: "t" });
  project.addRule({ dataset: "atm", name: "script", python: "def process():\\n    print('mine')\\n    return 'OK'" });
  const report = await project.run({ rules: ["atm.*"], date: "2018-01-16" });
  console.log(report.results.map(({ outcome }) => outcome).join(), report.datasets[0]?.score, exitCodeOf(report));
  for await (const row of project.failedRows("atm.too_early")) console.log(row.since);
  await project.close();`;

describe("the built library", () => {
  usePython("bare");
  let folder: TestProject;
  const node = (...args: string[]) => {
    const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: folder.root, encoding: "utf8" });
    return { status, stdout, stderr };
  };

  before(async () => {
    folder = await TestProject.onSqlite(
      "CREATE TABLE t (name text, since date); INSERT INTO t VALUES ('Ann', '1950-01-01')",
      {
        "rules.dqrule": "dataset t\n",
        "main.mjs": `import { exitCodeOf, openProject } from "dqrule";${PROGRAM}`,
        "main.cjs": `const { exitCodeOf, openProject } = require("dqrule");\n(async () => {${PROGRAM}})();`,
        "good.mts": `import { exitCodeOf, openProject } from "dqrule";${PROGRAM}`,
        "bad.cts": `import type { Project } from "dqrule";
        export const add = (project: Project) => project.addRule({ dataset: "t", name: "r", expekt: "1 = 1" });
        export const read = async (project: Project) => (await project.run()).results[0]?.outcome === "passed";`,
      },
    );
    mkdirSync(folder.path("node_modules"));
    symlinkSync(ROOT, folder.path("node_modules/dqrule"), "junction");
  });

  for (const file of ["main.mjs", "main.cjs"]) {
    // The output closes only when every process that holds it has ended.
    it(`runs from ${file}, prints nothing of its own, and lets the process end`, () => {
      assert.deepEqual(node(file), { status: 0, stdout: "fail,pass,pass 0 1\n1950-01-01\n", stderr: "" });
    });
  }

  it("has declarations that pass a right program and catch a wrong one", function () {
    this.timeout(180_000);
    const tsc = require.resolve("typescript/bin/tsc");
    const { stdout } = node(
      tsc,
      "--noEmit",
      "--strict",
      "--module",
      "node16",
      "--target",
      "es2022",
      "good.mts",
      "bad.cts",
    );
    const places = stdout.split("\n").flatMap((line) => /^\S+\(\d+/.exec(line) ?? []);
    assert.deepEqual(places, ["bad.cts(2", "bad.cts(3"], stdout);
  });
});
