import assert from "node:assert/strict";
import type { ChildProcess } from "node:child_process";
import { Sources } from "../../server/src/catalog/sources";
import { loadProject } from "../../server/src/project/disk/load";
import { runRules } from "../../server/src/run/run-rules";
import { describeEngines } from "../support/engines";
import type { TestProject } from "../support/project";
import { Relay } from "./relay";
import { dataset, outcomes, projectOn, resultsIn } from "./rule-support";
import { ended, kill, newMarker, numbersQuery, SERVERS, slowQuery, started, until, urlOf } from "./support";

/** Gives a function that starts the command line on some rules. No process outlives its test. */
function starter() {
  const children: ChildProcess[] = [];
  afterEach(() => children.splice(0).forEach((child) => child.kill("SIGKILL")));
  return (project: TestProject, rules: string, args: string[], env = {}) => {
    const run = project.write({ "rules.dqrule": rules }).start(args, env);
    children.push(run.child);
    return run;
  };
}

describeEngines("stopping a run", (database) => {
  const start = starter();
  const { dialect } = database;
  const isServer = (SERVERS as readonly string[]).includes(dialect);
  const slowRule = (marker: string) => `metric: ${slowQuery(database, marker)}\nfail: < 0`;
  const slowRules = (marker: string) =>
    dataset("slow\ntable: t", { r: slowRule(marker) }) + dataset("t", { quick: "expect: s IS NULL" });

  before(() => database.createTable("t", { columns: { s: "text" }, rows: [[`${"a".repeat(30)}b`]] }));

  for (const [what, signal] of [
    ["Ctrl-C", "SIGINT"],
    ["a closed terminal", "SIGHUP"],
  ] as const) {
    if (signal === "SIGHUP" && dialect !== "mysql") continue;
    it(`ends the query in the engine on ${what}, and reports what had finished`, async () => {
      const marker = newMarker();
      const run = start(projectOn(database), slowRules(marker), ["run"]);
      await until("the quick rule is reported", () => run.output.stdout.includes("quick"));
      if (isServer) await started(database, marker);
      run.child.kill(signal);
      const { status, stdout } = await run.ended;
      assert.equal(status, 2);
      assert.match(stdout, /slow\.r.*stopped/s);
      if (isServer) await ended(database, marker);
    });
  }

  it("ends it when the command crashes", async () => {
    const marker = newMarker();
    const project = projectOn(database).write({
      "crash.cjs": `process.on("SIGUSR2", () => { throw new Error("Boom"); });`,
    });
    const run = start(project, slowRules(marker), ["run"], { NODE_OPTIONS: "--require ./crash.cjs" });
    await until("the quick rule is reported", () => run.output.stdout.includes("quick"));
    if (isServer) await started(database, marker);
    run.child.kill("SIGUSR2");
    const { status, stderr } = await run.ended;
    assert.equal(status, 2);
    assert.match(stderr, /^dqrule: Boom$/m);
    if (isServer) await ended(database, marker);
  });

  it("ends it at the connection's `timeout`", async () => {
    const marker = newMarker();
    const results = await projectOn(database, { timeout: "3s" }).results(dataset("t", { r: slowRule(marker) }));
    assert.equal(results["t.r"]!.outcome, "error");
    assert.match(results["t.r"]!.message, /timed out after 3s/);
    if (isServer) await ended(database, marker);
  });

  it("never hangs or passes on a regular expression that backtracks", async () => {
    const rules = dataset("t", { r: "use: matches(s, '^(a|a|aa)+$')" });
    const { outcome, message } = (await projectOn(database, { timeout: "3s" }).results(rules))["t.r"]!;
    // PostgreSQL and DuckDB match this without backtracking.
    if (outcome !== "fail") assert.match(`${outcome}: ${message}`, /^error: .*(timed out|exceeded)/);
    if (dialect === "sqlite") assert.match(message, /timed out/);
  });
});

describeEngines(
  "faults in mid-run",
  (database) => {
    const start = starter();
    const isTrino = database.dialect === "trino";
    let relay: Relay;
    const relayed = () => projectOn(database, { url: urlOf(database, { port: String(relay.port) }) });
    const slowRules = (marker: string) => dataset("t", { r: `metric: ${slowQuery(database, marker)}\nfail: < 0` });

    before(() => database.createTable("t", { columns: { a: "integer" }, rows: [[1]] }));
    beforeEach(async () => (relay = await new Relay(Number(new URL(urlOf(database)).port)).start()));
    afterEach(() => relay.stop());

    const FAULTS = {
      "the query is killed": (marker: string) => kill(database, marker),
      "the server goes away": () => relay.stop(),
    };
    for (const [fault, cause] of Object.entries(FAULTS)) {
      it(`gives error when ${fault}, and the next run works on the same sources`, async () => {
        const [project, marker] = [relayed(), newMarker()];
        const sources = new Sources({ root: project.root });
        const run = async (rules: string) =>
          outcomes(
            resultsIn(
              JSON.stringify(await runRules(loadProject(project.write({ "rules.dqrule": rules }).root), sources)),
            ),
          );
        try {
          const first = run(slowRules(marker));
          await started(database, marker);
          await cause(marker);
          assert.equal((await first)["t.r"], "error");
          await relay.stop();
          await relay.start();
          assert.deepEqual(await run(dataset("t", { r: "expect: a = 1" })), { "t.r": "pass" });
        } finally {
          await sources.close();
          await kill(database, marker);
        }
      });
    }

    it("fails an export that is cut short", async () => {
      const marker = newMarker();
      const rules = dataset("t", { r: `failed_rows: ${numbersQuery(database, 1e9, marker)}` });
      const run = start(relayed(), rules, ["rows", "t.r"]);
      await until("rows come", () => run.output.stdout.length > 1000);
      await relay.stop();
      const { status, stderr } = await run.ended;
      if (isTrino) await kill(database, marker);
      assert.equal(status, 2);
      assert.match(stderr, /^dqrule: The connection to .* was lost/);
    });

    it("ends the query when the reader of an export leaves, as `head` does", async () => {
      const marker = newMarker();
      const rules = dataset("t", { r: `failed_rows: ${numbersQuery(database, 1e9, marker)}` });
      const run = start(projectOn(database), rules, ["rows", "t.r"]);
      await until("rows come", () => run.output.stdout.length > 1000);
      run.child.stdout.destroy();
      assert.doesNotMatch((await run.ended).stderr, /dqrule:/);
      await ended(database, marker);
    });

    if (database.dialect === "postgres") {
      it("leaves nothing running when this process is killed", async () => {
        const marker = newMarker();
        const run = start(projectOn(database), slowRules(marker), ["run"]);
        await started(database, marker);
        run.child.kill("SIGKILL");
        await ended(database, marker);
      });
    }
  },
  SERVERS,
);
