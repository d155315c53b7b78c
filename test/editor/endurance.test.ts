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
    signs = new TestProject().root;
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

  /** The heap and the buffers that are left after a forced collection. */
  async function liveBytes(pid: number): Promise<number> {
    const path = join(signs, String(pid));
    rmSync(path, { force: true });
    process.kill(pid, "SIGUSR2");
    await until(() => existsSync(path));
    return Number(readFileSync(path, "utf8"));
  }

  async function vitalSigns() {
    const children = engines();
    // One child is only a shell, which clears up after DuckDB.
    const hosts = children.filter((pid) => readFileSync(`/proc/${pid}/cmdline`, "utf8").includes("vital-signs"));
    const handlesOf = (pid: number) => readdirSync(`/proc/${pid}/fd`).length;
    return {
      engines: children.length,
      hosts: hosts.length,
      serverHandles: handlesOf(tester.editor.server.pid!),
      engineHandles: children.reduce((sum, pid) => sum + handlesOf(pid), 0),
      serverBytes: await liveBytes(tester.editor.server.pid!),
      engineBytes: (await Promise.all(hosts.map(liveBytes))).reduce((sum, bytes) => sum + bytes, 0),
      engineResidentBytes: children.reduce((sum, pid) => sum + statusOf(pid, "VmRSS")! * 1024, 0),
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
    assert.ok(before.hosts >= 2 && after.hosts === before.hosts && after.engines <= before.engines, both);
    assert.ok(after.serverHandles - before.serverHandles < 10, both);
    // One model or report kept for each run would be several times this.
    assert.ok(after.serverBytes - before.serverBytes < 4e6, both);
    // SQLite starts a thread for each of its few jobs when a call is slow, which a busy machine can cause at any time.
    assert.ok(after.engineHandles - before.engineHandles < 50, both);
    // The engines' heaps grow by 1 MB, and by 3 MB if SQLite starts a thread.
    assert.ok(after.engineBytes - before.engineBytes < 5e6, both);
    // Only this sees native memory and the threads' own heaps. With a thread it grows by about 35 MB.
    assert.ok(after.engineResidentBytes - before.engineResidentBytes < 100e6, both);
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
