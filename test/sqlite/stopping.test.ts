import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, utimesSync } from "node:fs";
import type { Worker } from "node:worker_threads";
// Loaded now, since compiling it could start a thread that a test would take for SQLite's.
import "../../server/src/engines/sqlite/pool";
import { ENDLESS, failure, itOnLinux, openFiles, rows, until, useSandbox, value } from "./support";

const TABLE = `CREATE TABLE t AS SELECT '${"a".repeat(60)}!' AS a`;
const RUNAWAYS = { "an endless query": ENDLESS, "a backtracking pattern": "SELECT a REGEXP '^(a+)+$' FROM t" };

describe("Stopping SQLite", () => {
  const box = useSandbox();

  for (const [title, sql] of Object.entries(RUNAWAYS)) {
    it(`ends the thread of ${title} on cancel, and no other call`, async () => {
      const [engine, controller] = [await box.create(TABLE), new AbortController()];
      const started = once(process, "worker");
      const call = failure(rows(engine, sql, controller.signal));
      const [worker] = (await started) as [Worker];
      assert.equal(await value(engine, "SELECT count(*) FROM t"), "1");
      controller.abort();
      assert.equal((await call).code, "cancelled");
      await until(() => worker.threadId === -1);
      assert.equal(await value(engine, "SELECT count(*) FROM t"), "1");
    });

    for (const isolate of [false, true]) {
      const where = isolate ? "in a child process" : "in this process";
      const pid = () => (isolate ? box.hosts()[0]!.pid! : process.pid);
      // The file is open for as long as a query runs, unless it was so lately written that it had to be copied.
      const isReading = () => openFiles(pid()).includes(box.path());
      const createSettled = async (timeoutMs?: number) => {
        const engine = await box.create(TABLE, { isolate, timeoutMs });
        utimesSync(box.path(), 1e9, 1e9);
        return engine;
      };

      itOnLinux(`cancels ${title} ${where}`, async () => {
        const [engine, controller] = [await createSettled(), new AbortController()];
        const call = failure(rows(engine, sql, controller.signal));
        await until(isReading);
        controller.abort();
        assert.equal((await call).code, "cancelled");
        await until(() => !existsSync(`/proc/${pid()}`) || !isReading());
      });

      itOnLinux(`times ${title} out ${where}`, async () => {
        const { code, message } = await failure(rows(await createSettled(1_000), sql));
        assert.equal(code, "timeout");
        assert.match(message, /timed out after 1s/);
        await until(() => !existsSync(`/proc/${pid()}`) || !isReading());
      });
    }
  }

  it("cancels the calls in flight when it is closed, and a call whose signal has already fired", async () => {
    const engine = await box.create(TABLE);
    assert.equal((await failure(rows(engine, "SELECT 1", AbortSignal.abort()))).code, "cancelled");
    const calls = [failure(rows(engine, ENDLESS)), failure(rows(engine, ENDLESS))];
    await engine.close();
    for (const call of calls) assert.equal((await call).code, "cancelled");
  });
});
