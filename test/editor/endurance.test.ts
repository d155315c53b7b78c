import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { CloseGridNotification, OpenGridRequest } from "../../server/src/protocol/grid";
import { until } from "../lsp/editor";
import { TestProject } from "../support/project";
import { ENDLESS, type Tester, useTesters } from "./support";

const rules = (limit: number) => `dataset orders
  rule positive
    expect: amount > -${limit} / 1e9
dataset parcels
  file: parcels.csv
  rule light
    expect: weight < 30
`;

describe("the language server over a long day", () => {
  const start = useTesters();
  let signs: string;
  let tester: Tester;

  beforeEach(async function () {
    if (process.platform !== "linux") this.skip();
    signs = new TestProject().path("bytes");
    const env = { VITAL_SIGNS: signs, NODE_OPTIONS: `--require ${JSON.stringify(join(__dirname, "vital-signs.cjs"))}` };
    tester = await start({ "rules.dqrule": rules(0), "parcels.csv": "weight\n2\n45\n" }, { env });
  });

  /** The processes that this test's server has started. */
  function engines(): number[] {
    const isChild = (pid: string) => statusOf(pid, "PPid") === tester.editor.server.pid;
    return readdirSync("/proc")
      .filter((name) => /^\d+$/.test(name) && isChild(name))
      .map(Number);
  }

  async function vitalSigns() {
    rmSync(signs, { force: true });
    tester.editor.server.kill("SIGUSR2");
    await until(() => existsSync(signs));
    const children = engines();
    const handlesOf = (pid: number) => readdirSync(`/proc/${pid}/fd`).length;
    return {
      engines: children.length,
      serverHandles: handlesOf(tester.editor.server.pid!),
      engineHandles: children.reduce((sum, pid) => sum + handlesOf(pid), 0),
      serverBytes: Number(readFileSync(signs, "utf8")),
      engineBytes: children.reduce((sum, pid) => sum + statusOf(pid, "VmRSS")! * 1024, 0),
    };
  }

  async function editAndRun(from: number, to: number) {
    for (let round = from; round < to; round++) {
      await tester.editor.type("rules.dqrule", rules(round));
      const [id, failed] = round % 5 === 0 ? ["parcels.light", 1] : ["orders.positive", 3];
      assert.equal((await tester.run([id]))[id].failed, failed);
      if (round % 50 > 0) continue;
      const grid = String(round);
      await tester.connection.sendRequest(OpenGridRequest, {
        grid,
        root: tester.root,
        id: "orders.positive",
        saved: false,
      });
      await tester.connection.sendNotification(CloseGridNotification, { grid });
    }
  }

  it("holds no more memory, handles or processes after 1,000 runs", async function () {
    this.timeout(1_200_000);
    await editAndRun(0, 100);
    const before = await vitalSigns();
    await editAndRun(100, 1100);
    const after = await vitalSigns();
    const both = JSON.stringify({ before, after });
    assert.ok(before.engines > 0 && after.engines <= before.engines, both);
    assert.ok(after.serverHandles - before.serverHandles < 10, both);
    // One model or report kept for each run would be several times this.
    assert.ok(after.serverBytes - before.serverBytes < 4e6, both);
    // SQLite starts a thread for each of its few jobs when a call is slow, which a busy machine can cause at any time.
    assert.ok(after.engineHandles - before.engineHandles < 50, both);
    assert.ok(after.engineBytes - before.engineBytes < 400e6, both);
  });

  for (const [engine, source] of [
    ["SQLite", ""],
    ["DuckDB", "  file: parcels.csv\n"],
  ]) {
    it(`gives an error when ${engine}'s process is killed, and the next run works`, async () => {
      await tester.run();
      await tester.editor.type("rules.dqrule", `rule slow\n${source}  metric: ${ENDLESS}\n  fail: < 0\n`);
      let results: Awaited<ReturnType<Tester["run"]>> | undefined;
      void tester.run().then((finished) => (results = finished));
      const killed = new Set<number>();
      // A process that is killed before the query reaches it is only replaced.
      await until(() => {
        if (results) return true;
        for (const pid of engines()) {
          killIfRunning(pid);
          killed.add(pid);
        }
      });
      assert.equal(results!.slow.outcome, "error");
      await until(() => engines().every((pid) => !killed.has(pid)));
      await editAndRun(4, 6);
    });
  }
});

/** Undefined when the process has ended. */
function statusOf(pid: string | number, field: string): number | undefined {
  try {
    return Number(new RegExp(`^${field}:\\s*(\\d+)`, "m").exec(readFileSync(`/proc/${pid}/status`, "utf8"))![1]);
  } catch {
    return undefined;
  }
}

function killIfRunning(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
  }
}
