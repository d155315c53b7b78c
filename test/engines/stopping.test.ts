import assert from "node:assert/strict";
import { Database } from "../../server/src/engines/duckdb/database";
import { takeRows } from "../../server/src/engines/engine";
import { describeEngines } from "../support/engines";
import { ended, failure, newMarker, numbersQuery, opener, rowsOf, SERVERS, slowQuery, started } from "./support";

describeEngines("stopping a query", (database) => {
  const open = opener(database);
  const isServer = (SERVERS as readonly string[]).includes(database.dialect);

  it("ends it in the engine on cancel, while other calls work", async () => {
    const [engine, stop, marker] = [await open(), new AbortController(), newMarker()];
    const stopped = failure(rowsOf(engine, slowQuery(database, marker), { signal: stop.signal }), "cancelled");
    if (isServer) await started(database, marker);
    assert.deepEqual(await rowsOf(engine, "SELECT 1"), [["1"]]);
    stop.abort();
    await stopped;
    if (isServer) await ended(database, marker);
    assert.deepEqual(await rowsOf(engine, "SELECT 2"), [["2"]]);
  });

  it("ends it in the engine on a time-out", async () => {
    const marker = newMarker();
    const { message } = await failure(rowsOf(await open({ timeoutMs: 1500 }), slowQuery(database, marker)), "timeout");
    assert.match(message, /1\.5s/);
    if (isServer) await ended(database, marker);
  });

  it("starts nothing once cancelled", async () => {
    const [engine, signal] = [await open(), AbortSignal.abort()];
    await failure(rowsOf(engine, "SELECT 1", { signal }), "cancelled");
    await failure(engine.describe("SELECT 1", { signal }), "cancelled");
    await failure(engine.catalog(undefined, signal), "cancelled");
  });

  it("ends it when the reader leaves early", async () => {
    const [engine, marker] = [await open(), newMarker()];
    assert.equal((await takeRows(engine.query(numbersQuery(database, 1e9, marker)), 3)).rows.length, 3);
    if (isServer) await ended(database, marker);
    assert.deepEqual(await rowsOf(engine, "SELECT 2"), [["2"]]);
  });

  it("ends it on cancel while the reader is not reading, and never gives a short result", async () => {
    const [engine, stop, marker] = [await open(), new AbortController(), newMarker()];
    const batches = engine.query(numbersQuery(database, 1e9, marker), { signal: stop.signal })[Symbol.asyncIterator]();
    await batches.next();
    stop.abort();
    if (isServer) await ended(database, marker);
    await failure(takeRows({ [Symbol.asyncIterator]: () => batches }), "cancelled");
  });

  it("ends it when the engine is closed", async () => {
    const [engine, marker] = [await open(), newMarker()];
    const stopped = failure(rowsOf(engine, slowQuery(database, marker)), "cancelled", "source");
    if (isServer) await started(database, marker);
    else await rowsOf(engine, "SELECT 1");
    await engine.close();
    await stopped;
    if (isServer) await ended(database, marker);
  });

  it("gives overlapping calls their own answers", async () => {
    const engine = await open();
    const numbers = ["1", "2", "3", "4"];
    const results = await Promise.all(numbers.map((number) => rowsOf(engine, `SELECT ${number}`)));
    assert.deepEqual(results.flat(2), numbers);
  });
});

describe("a DuckDB session", () => {
  // Takes minutes, but ends: a query that is not interrupted blocks this process, and no time-out could then fire.
  const slow = "SELECT max(hash(range)) FROM range(30000000000)";
  let database: Database;
  before(async () => (database = await Database.open()));
  after(() => database.close());

  it("ends a query that it was still preparing when it was closed", async () => {
    // DuckDB forgets an interrupt that comes before the statement starts. A round meets that about one time in three.
    for (let round = 0; round < 30; round++) {
      const session = await database.connect();
      const stopped = failure(session.rows(slow), "cancelled");
      await session.close();
      await stopped;
    }
  });

  it("does not let the interrupt of an abandoned query reach the next", async () => {
    const session = await database.connect();
    assert.equal((await takeRows(session.stream("SELECT * FROM range(30000000000)"), 3)).rows.length, 3);
    assert.deepEqual(await session.rows("SELECT count(*) FROM range(100000)"), [["100000"]]);
    await session.close();
  });
});
