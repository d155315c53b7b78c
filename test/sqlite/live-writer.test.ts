import assert from "node:assert/strict";
import { utimesSync, writeFileSync } from "node:fs";
import { EngineError, type Engine } from "../../server/src/engines/engine";
import {
  failure,
  growSparsely,
  itOnLinux,
  numbers,
  openFiles,
  rows,
  sqlite3,
  until,
  useSandbox,
  value,
} from "./support";

const accounts = (count: number) => `CREATE TABLE accounts (id INTEGER PRIMARY KEY, balance, moves, pad);
  INSERT INTO accounts ${numbers(count)} SELECT i, 100, 0, zeroblob(200) FROM n;`;

/** Each moves money between two far-apart accounts, so only a committed state has the right total. */
function transfers(count: number) {
  const transfer = (_: unknown, turn: number) => `BEGIN;
    UPDATE accounts SET balance = balance - ${turn + 1}, moves = moves + 1 WHERE id = ${1 + ((turn * 7919) % count)};
    UPDATE accounts SET balance = balance + ${turn + 1} WHERE id = ${count - ((turn * 104_729) % count)};
    ${turn % 7 === 6 ? "ROLLBACK" : "COMMIT"};`;
  return Array.from({ length: 500 }, transfer).join("\n");
}

/** Too large to be copied into memory. */
const HUGE_BYTES = 300 * 2 ** 20;

describe("SQLite beside a live writer", () => {
  const box = useSandbox();
  const WAL = "PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 100;";
  const cases = [
    ["WAL with checkpoints", WAL, ""],
    ["WAL that is truncated", WAL, "PRAGMA wal_checkpoint(TRUNCATE);"],
    ["a rollback journal", "PRAGMA journal_mode = DELETE;", ""],
    ["a kept rollback journal", "PRAGMA journal_mode = PERSIST;", ""],
  ] as const;

  for (const [title, pragmas, afterRound] of cases) {
    for (const count of [2_000, 12_000]) {
      it(`never gives a torn total of ${count} rows under ${title}`, async function () {
        this.timeout(300_000);
        const [writer, engine] = [box.writer(), await box.open()];
        await writer.run(`${pragmas} PRAGMA synchronous = OFF; ${accounts(count)}`);
        writeFileSync(box.path("round.sql"), `${transfers(count)}\n${afterRound}\n`);
        const states = new Set<number>();
        while (states.size < 25) {
          let isWriting = true;
          const round = writer.run(`.read '${box.path("round.sql")}'\n`.repeat(4)).finally(() => (isWriting = false));
          while (isWriting) {
            const answer = await rows(engine, "SELECT count(*), sum(balance), sum(moves) FROM accounts").catch(
              ifChanged,
            );
            if (!answer) continue;
            const [seen, total, moves] = answer[0]!.map(Number);
            assert.deepEqual([seen, total], [count, count * 100]);
            assert.ok(moves! >= Math.max(...states), "an answer is never older than the one before");
            states.add(moves!);
          }
          await round;
        }
        const sql = "SELECT sum(moves * id) FROM accounts";
        assert.equal(await value(engine, sql), sqlite3(box.path(), sql));
      });
    }
  }

  itOnLinux("runs a query again when the file changes between two of its reads", async () => {
    const engine = await box.create(accounts(12_000));
    utimesSync(box.path(), 1e9, 1e9);
    // Once a thread is up, the query's first read follows at once on its opening the file.
    await engine.catalog();
    const balanceOf = (id: number) => `(SELECT balance FROM accounts WHERE id = ${id})`;
    const delay = `(${numbers(3_000_000)} SELECT 0 * count(*) FROM n)`;
    const difference = value(engine, `SELECT ${balanceOf(1)} + ${delay} - ${balanceOf(9_000)}`);
    let isAnswered = false;
    const noteAnswer = () => (isAnswered = true);
    difference.then(noteAnswer, noteAnswer);
    await until(() => isAnswered || openFiles(process.pid).includes(box.path()));
    sqlite3(box.path(), "UPDATE accounts SET balance = 6");
    assert.equal(await difference, "0");
  });

  function ifChanged(error: unknown) {
    if (!(error instanceof EngineError) || !error.message.includes("changed during each")) throw error;
  }

  /** Reads one batch, lets the writer work, then reads the rest. */
  async function balancesAround(engine: Engine, write: () => unknown) {
    const balances = [];
    for await (const batch of engine.query("SELECT balance FROM accounts")) {
      if (balances.length === 0) await write();
      balances.push(...batch.rows.map(([balance]) => balance));
    }
    return balances;
  }

  function createHuge() {
    sqlite3(box.path(), "CREATE TABLE early (a)");
    growSparsely(box.path(), HUGE_BYTES);
    return box.create(accounts(12_000));
  }

  it("keeps a stream on its snapshot while commits go to the log", async () => {
    const [engine, writer] = [await createHuge(), box.writer()];
    await writer.run("PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0; UPDATE accounts SET balance = 5;");
    const balances = await balancesAround(engine, () => writer.run("UPDATE accounts SET balance = 6;"));
    assert.deepEqual(balances, Array(12_000).fill("5"));
    assert.equal(await value(engine, "SELECT sum(balance) FROM accounts"), "72000");
  });

  for (const mode of ["DELETE", "WAL"]) {
    it(`ends a stream with an error when a ${mode} writer overwrites its rows, then works again`, async () => {
      const engine = await createHuge();
      const write = () => sqlite3(box.path(), `PRAGMA journal_mode = ${mode}; UPDATE accounts SET balance = 6`);
      const { code, message } = await failure(balancesAround(engine, write));
      assert.deepEqual([code, message], ["source", `${box.path()} changed while its rows were being read. Run again.`]);
      assert.equal(await value(engine, "SELECT sum(balance) FROM accounts"), "72000");
    });
  }
});
