import assert from "node:assert/strict";
import { takeRows } from "../../server/src/engines/engine";
import { describeEngines } from "../support/engines";
import { Relay } from "./relay";
import {
  ended,
  failure,
  kill,
  newMarker,
  numbersQuery,
  opener,
  rowsOf,
  SERVERS,
  slowQuery,
  started,
  until,
  urlOf,
} from "./support";

describeEngines(
  "server faults",
  (database) => {
    const open = opener(database);
    const isTrino = database.dialect === "trino";
    let relay: Relay;
    const openRelayed = () => open({ url: urlOf(database, { port: String(relay.port) }) });

    beforeEach(async () => (relay = await new Relay(Number(new URL(urlOf(database)).port)).start()));
    afterEach(() => relay.stop());

    it("fails a query that is killed in the server, and runs the next", async () => {
      const [engine, marker] = [await open(), newMarker()];
      await rowsOf(engine, "SELECT 1");
      const failed = failure(rowsOf(engine, slowQuery(database, marker)), "source");
      await started(database, marker);
      await kill(database, marker);
      await failed;
      assert.deepEqual(await rowsOf(engine, "SELECT 2"), [["2"]]);
    });

    it("never gives part of a result as the whole when the server goes away", async () => {
      const [engine, marker] = [await openRelayed(), newMarker()];
      const batches = engine.query(numbersQuery(database, 1e9, marker))[Symbol.asyncIterator]();
      await batches.next();
      await relay.stop();
      const { message } = await failure(takeRows({ [Symbol.asyncIterator]: () => batches }), "source");
      assert.match(message, /^The connection to 127\.0\.0\.1:\d+ was lost/);
      if (isTrino) await kill(database, marker);
      await relay.start();
      assert.deepEqual(await rowsOf(engine, "SELECT 2"), [["2"]]);
    });

    if (isTrino) {
      it("carries on when a link drops between pages", async () => {
        let count = 0;
        for await (const { rows } of (await openRelayed()).query(numbersQuery(database, 500_000))) {
          if (count === 0) relay.cut();
          count += rows.length;
        }
        assert.equal(count, 500_000);
      });
    } else {
      it("fails a query whose link drops, and leaves nothing running", async () => {
        const [engine, marker] = [await openRelayed(), newMarker()];
        const failed = failure(rowsOf(engine, slowQuery(database, marker)), "source");
        await started(database, marker);
        relay.cut();
        await failed;
        await ended(database, marker);
      });
    }

    it("replaces an idle connection that has died", async () => {
      const engine = await openRelayed();
      for (const number of ["1", "2", "3"]) {
        assert.deepEqual(await rowsOf(engine, `SELECT ${number}`), [[number]]);
        relay.cut();
      }
    });

    it("keeps one connection through results, descriptions and errors, and closes it", async () => {
      const engine = await openRelayed();
      for (let round = 0; round < 3; round++) {
        await takeRows(engine.query("SELECT 1"), 1);
        await engine.describe("SELECT 1");
        await failure(rowsOf(engine, "SELECT nope"), "sql");
      }
      assert.equal(relay.connections, 1);
      await engine.close();
      await until("the connection is closed", () => relay.openLinks === 0);
    });

    it("reads no faster than it is asked", async () => {
      const batches = (await openRelayed()).query(numbersQuery(database, 1e9))[Symbol.asyncIterator]();
      await batches.next();
      let [last, stillFor] = [0, 0];
      await until("the server is held back", () => {
        stillFor = relay.bytesFromServer === last ? stillFor + 1 : 0;
        last = relay.bytesFromServer;
        return stillFor >= 10;
      });
      // What fits in the kernel's buffers, of a result of many gigabytes.
      assert.ok(last < 100e6, `${last} bytes were read`);
      await batches.return!();
    });
  },
  SERVERS,
);
