import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, utimesSync } from "node:fs";
import { BALLAST, ENDLESS, ENDLESS_ROWS, failure, itOnLinux, numbers, openFiles, rows } from "./support";
import { statusOf, until, useSandbox, value } from "./support";

const COUNT = "SELECT count(*) FROM t";

describe("The engine host", () => {
  const box = useSandbox();
  const create = async (more = BALLAST) => {
    const engine = await box.create(`${more} CREATE TABLE t AS SELECT 1 AS a`, { isolate: true });
    // A file written just now is copied and closed, and these tests watch for it being open.
    utimesSync(box.path(), 1e9, 1e9);
    return engine;
  };
  const isReading = (pid: number) => openFiles(pid).includes(box.path());
  const hasEnded = (index: number) => box.hosts()[index]!.signalCode !== null || box.hosts()[index]!.exitCode !== null;

  it("starts on first use, serves overlapping calls from one process, and ends on close", async () => {
    const engine = await create();
    assert.equal(box.hosts().length, 0);
    const answers = await Promise.all([1, 2, 3, 4, 5].map((number) => value(engine, `SELECT a * ${number} FROM t`)));
    assert.deepEqual(answers, ["1", "2", "3", "4", "5"]);
    const { code, details } = await failure(engine.describe("SELECT b FROM t"));
    assert.deepEqual([code, details.position], ["sql", 7]);
    assert.equal(box.hosts().length, 1);
    await engine.close();
    assert.ok(hasEnded(0));
  });

  it("fails the calls in flight when it is killed, and starts again for the next", async () => {
    const engine = await create();
    const stream = engine.query(ENDLESS_ROWS)[Symbol.asyncIterator]();
    await stream.next();
    const running = failure(rows(engine, ENDLESS));
    box.hosts()[0]!.kill("SIGKILL");
    for (const { code, message } of [await running, await failure(stream.next())]) {
      assert.equal(code, "source");
      assert.ok(message.startsWith(`The process that reads ${box.path()} ended unexpectedly`), message);
    }
    assert.equal(await value(engine, COUNT), "1");
    assert.equal(box.hosts().length, 2);
  });

  itOnLinux("interrupts a query on Stop, and keeps the process", async () => {
    const engine = await create();
    // A starved machine can make a child miss its time to answer, so one success is the proof.
    for (let isKept = false; !isKept;) {
      assert.equal(await value(engine, COUNT), "1");
      const [host, controller] = [box.hosts().at(-1)!, new AbortController()];
      const call = failure(rows(engine, ENDLESS, controller.signal));
      await until(() => isReading(host.pid!));
      controller.abort();
      assert.equal((await call).code, "cancelled");
      await until(() => host.killed || !isReading(host.pid!));
      await value(engine, COUNT).catch(() => undefined);
      isKept = !host.killed;
    }
  });

  itOnLinux("kills a process that does not answer Stop", async () => {
    const [engine, controller] = [await create(), new AbortController()];
    await value(engine, COUNT);
    process.kill(box.hosts()[0]!.pid!, "SIGSTOP");
    const [stopped, other] = [failure(rows(engine, ENDLESS, controller.signal)), failure(rows(engine, COUNT))];
    controller.abort();
    assert.equal((await stopped).code, "cancelled");
    assert.match((await other).message, /a stopped query did not stop/);
    await until(() => hasEnded(0));
    assert.equal(await value(engine, COUNT), "1");
  });

  itOnLinux("ends when its parent is killed in mid-query", async () => {
    await create();
    const spec = JSON.stringify({ type: "sqlite", path: box.path(), timeoutMs: 50_000 });
    const script = `require("node:diagnostics_channel").subscribe("child_process", ({ process: child }) =>
        child.on("spawn", () => child.spawnargs.at(-1).endsWith("engine-host.js") && process.send(child.pid)));
      require(${JSON.stringify(require.resolve("../../server/src/engines/host/index"))})
        .openEngine(${spec}).query("${ENDLESS}")[Symbol.asyncIterator]().next();`;
    const parent = spawn(process.execPath, ["--import=tsx", "-e", script], { stdio: ["ignore", "ignore", 2, "ipc"] });
    const [pid] = (await once(parent, "message")) as [number];
    await until(() => isReading(pid)).finally(() => parent.kill("SIGKILL"));
    // With no parent left to collect it, an ended process can stay listed.
    await until(() => !existsSync(`/proc/${pid}`) || statusOf(pid, "State") === "Z");
  });

  itOnLinux("reads no further than the stream's reader, and lets go when it leaves", async () => {
    const engine = await create(`CREATE TABLE wide AS ${numbers(30_000)} SELECT i, zeroblob(1000) AS pad FROM n;`);
    await value(engine, COUNT);
    const pid = box.hosts()[0]!.pid!;
    const bytesRead = () => Number(/rchar: (\d+)/.exec(readFileSync(`/proc/${pid}/io`, "utf8"))![1]);
    const before = bytesRead();
    for await (const batch of engine.query("SELECT * FROM wide")) {
      assert.equal(batch.rows[0]![0], "1");
      // Time enough for a stream with no brake to read all 30 MB.
      assert.equal(await value(engine, `${numbers(3_000_000)} SELECT count(*) FROM n`), "3000000");
      assert.ok(bytesRead() - before < 5_000_000, `read ${bytesRead() - before} bytes`);
      break;
    }
    await until(() => !isReading(pid));
  });

  for (const [size, ballast] of Object.entries({ small: "", large: BALLAST })) {
    itOnLinux(`holds no more handles or memory after 1,000 calls on a ${size} file`, async function () {
      this.timeout(300_000);
      const engine = await create(ballast);
      const measureAfter = async (calls: number) => {
        for (let call = 0; call < calls; call += 4) {
          await engine.catalog();
          await failure(rows(engine, "SELECT b FROM t"));
          await engine.describe(COUNT, { settings: [{ name: "cache_size", value: "100" }] });
          assert.equal(await value(engine, `SELECT a + ${call} FROM t`), String(call + 1));
        }
        const pid = box.hosts()[0]!.pid!;
        const timers = process.getActiveResourcesInfo().filter((type) => type === "Timeout").length;
        return { files: openFiles(pid).length, timers, megabytes: Number(statusOf(pid, "VmRSS")) / 1024 };
      };
      const [warm, later] = [await measureAfter(500), await measureAfter(1_000)];
      // One more thread may have started, with a few descriptors and a heap of its own.
      assert.ok(later.files <= warm.files + 10, `${warm.files} descriptors became ${later.files}`);
      assert.ok(later.megabytes < warm.megabytes + 60, `${warm.megabytes} MB became ${later.megabytes}`);
      assert.ok(later.timers <= warm.timers);
      assert.equal(box.hosts().length, 1);
    });
  }
});
