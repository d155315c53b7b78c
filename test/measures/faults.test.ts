import assert from "node:assert/strict";
import childProcess, { type ChildProcess } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { mock } from "node:test";
import { Sources } from "../../server/src/catalog/sources";
import { loadProject } from "../../server/src/project/disk/load";
import type { RunOptions } from "../../server/src/run/options";
import { runRules } from "../../server/src/run/run-rules";
import { TestProject } from "../support/project";
import { block, isRunning, returning, until, usePython } from "./support";

const HEAD = "dataset t\n  file: t.csv\n";
const FINE = block("rule fine", returning("'OK'"));
/** Starts a helper, writes both process ids, and hangs. */
const HANG = `
  import os, subprocess, sys, time
  def process():
      helper = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
      print("waiting")
      with open("draft", "w") as file: file.write(f"{os.getpid()} {helper.pid}")
      os.rename("draft", "pids")
      time.sleep(600)`;

describe("a script that goes wrong", () => {
  usePython("bare");
  const hanging = () => new TestProject({ "t.csv": "a\n1\n", "rules.dqrule": HEAD + block("rule hang", HANG) });
  const pidsOf = async (project: TestProject) => {
    await until(() => existsSync(project.path("pids")));
    return readFileSync(project.path("pids"), "utf8").split(" ").map(Number);
  };

  it("costs only its own result", async () => {
    const rules = [
      block("rule exits", "import sys\ndef process(): sys.exit(0)"),
      block("rule dies", "import os\ndef process():\n    print('last words')\n    os._exit(0)"),
      block("rule reads", "def process(): return input()"),
      block("rule spins", "def process():\n    while True: pass", "timeout: 1s"),
      block("rule recurses", "def process(): return process()"),
      block("rule huge", "def process(): return 'OK', 'x' * 2_000_000"),
      block("probe many", "def process(): return {str(n): n for n in range(1001)}"),
      block("rule floods", "def process():\n    for _ in range(5000): print('x' * 1000)\n    return 'OK'"),
      block(
        "rule lingers",
        "import threading, time\ndef process():\n    threading.Thread(target=time.sleep, args=[600]).start()\n    return 'OK'",
      ),
    ];
    const results = await new TestProject({ "t.csv": "a\n1\n" }).results(HEAD + rules.join("") + FINE);
    const errors = {
      exits: /^The script exited before process returned/,
      dies: /^Python ended before the script gave a result \(exit code 0\)/,
      reads: /^EOFError/,
      spins: /^The script timed out after 1s/,
      recurses: /^RecursionError/,
      huge: /at most 1,000,000 characters/,
      many: /at most 1,000 metrics/,
    };
    for (const [name, message] of Object.entries(errors)) {
      assert.equal(results[`t.${name}`].outcome, "error", name);
      assert.match(results[`t.${name}`].message, message);
    }
    assert.deepEqual(
      ["floods", "lingers", "fine"].map((name) => results[`t.${name}`].outcome),
      ["pass", "pass", "pass"],
    );
    assert.equal(results["t.dies"].output, "last words");
    assert.equal(results["t.floods"].output.slice(100_000), "\n… cut at 100,000 characters");
  });

  it("cannot catch a failure of the source, and so pass on half of the rows", async () => {
    const project =
      await TestProject.onSqlite(`CREATE VIEW t AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)
      SELECT json(CASE WHEN i < 5000 THEN '1' ELSE '{' END) AS v FROM n`);
    const code =
      "def process(_, dataset):\n    try: list(dataset.iter_rows())\n    except BaseException: pass\n    return 'OK'";
    const { outcome, message } = (await project.results(`dataset t\n${block("rule r", code)}`))["t.r"];
    assert.deepEqual([outcome, /malformed JSON/.test(message)], ["error", true]);
  });

  it("ends with what it started on Stop", async () => {
    const [project, stop] = [hanging(), new AbortController()];
    const running = project.run({ signal: stop.signal });
    const pids = await pidsOf(project);
    stop.abort();
    const [{ outcome, message, output }] = (await running).results;
    assert.deepEqual([outcome, message, output], ["error", "The script was stopped.", "waiting"]);
    await until(() => !pids.some(isRunning));
  });

  it("is an error when it is killed", async () => {
    const project = hanging();
    const running = project.run();
    const pids = await pidsOf(project);
    process.kill(pids[0], "SIGKILL");
    assert.match((await running).results[0].message, /^Python ended before the script gave a result/);
    await until(() => !pids.some(isRunning));
  });

  it("does not outlive a dqrule that is killed", async () => {
    const project = hanging();
    const { child } = project.start(["run"]);
    const pids = await pidsOf(project);
    child.kill("SIGKILL");
    await until(() => !pids.some(isRunning));
  });
});

describe("a comparison that is cut short", () => {
  const earlier = process.env.TMPDIR;
  let project: TestProject;
  let sources: Sources;
  const leftOver = () => readdirSync(project.path("tmp")).filter((name) => /^dqrule-(compare|spill)/.test(name));
  const run = async (id: string, options: RunOptions = {}) =>
    (await runRules(loadProject(project.root), sources, { selection: { ids: [id] }, ...options })).results[0];

  beforeEach(async () => {
    project = await TestProject.onSqlite(
      `CREATE TABLE a (id int); INSERT INTO a VALUES (1); CREATE TABLE b AS SELECT * FROM a;
       CREATE VIEW endless AS WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n) SELECT id FROM n`,
      {
        "rules.dqrule":
          "dataset b\ndataset endless\ndataset a\n  key: id\n  rule long\n    match: endless\n    columns: none\n  rule short\n    match: b\n    columns: none\n",
      },
    );
    mkdirSync((process.env.TMPDIR = project.path("tmp")));
  });
  afterEach(async () => {
    mock.restoreAll();
    if (earlier === undefined) delete process.env.TMPDIR;
    else process.env.TMPDIR = earlier;
    await sources.close();
  });

  for (const isolate of [false, true]) {
    it(`tells how far it is, and stops ${isolate ? "its child process" : "in this process"}`, async () => {
      sources = new Sources({ root: project.root, isolate });
      const stop = new AbortController();
      const onProgress = ({ note = "" }) => /^a.long: read [\d,]+ rows of endless$/.test(note) && stop.abort();
      const { outcome, message } = await run("a.long", { signal: stop.signal, onProgress });
      assert.deepEqual([outcome, message, leftOver()], ["error", "The comparison was stopped.", []]);
      assert.equal((await run("a.short")).outcome, "pass");
    });
  }

  it("leaves nothing in the temporary folder when dqrule is killed", async () => {
    sources = new Sources({ root: project.root });
    const { child } = project.start(["run", "--rule", "a.long"]);
    await until(() => leftOver().length > 0);
    // It stands for what DuckDB spills, which takes gigabytes to bring about.
    writeFileSync(project.path(`tmp/${leftOver()[0]}/block.tmp`), "a cell");
    child.kill("SIGKILL");
    await until(() => leftOver().length === 0);
  });

  it("is an error when its process is killed, and the next one works", async () => {
    sources = new Sources({ root: project.root, isolate: true });
    const fork = mock.method(childProcess, "fork");
    const comparer = () =>
      fork.mock.calls.find((call) => String(call.arguments[0]).endsWith("compare-host.js"))?.result as ChildProcess;
    const { outcome, message } = await run("a.long", { onProgress: ({ note }) => note && comparer().kill("SIGKILL") });
    assert.deepEqual([outcome, leftOver()], ["error", []]);
    assert.match(message, /^The process that compares the rows ended unexpectedly/);
    assert.equal((await run("a.short")).outcome, "pass");
  });
});
