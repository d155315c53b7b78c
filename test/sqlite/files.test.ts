import assert from "node:assert/strict";
import * as fs from "node:fs";
import { BALLAST, failure, growSparsely, numbers, overwrite, rows, sqlite3, useSandbox, value } from "./support";

const WAL = "PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0;";
const SUM = "SELECT sum(a) FROM t";
const THOUSAND_WIDE_ROWS = `CREATE TABLE t AS ${numbers(1000)} SELECT 1 AS a, zeroblob(500) AS pad FROM n;`;
/** With so small a cache, the changed pages reach the disk before the commit. */
const UNCOMMITTED = "PRAGMA cache_size = 5; BEGIN; UPDATE t SET a = 7;";

describe("SQLite files", () => {
  const box = useSandbox();
  const folderState = () =>
    fs.readdirSync(box.path("")).map((name) => {
      const { mtimeMs, ctimeMs } = fs.statSync(box.path(name));
      return { name, mtimeMs, ctimeMs, bytes: fs.readFileSync(box.path(name)) };
    });

  for (const [size, ballast] of Object.entries({ small: "", large: BALLAST })) {
    describe(`a ${size} file`, () => {
      it("shows each commit that is still in the log, and after each kind of checkpoint", async () => {
        const [writer, engine] = [box.writer(), await box.open()];
        await writer.run(`${WAL} ${ballast} CREATE TABLE t (a); INSERT INTO t VALUES (1);`);
        assert.equal(fs.statSync(box.path()).size, 4096);
        assert.equal(await value(engine, SUM), "1");
        for (const [index, mode] of ["PASSIVE", "RESTART", "TRUNCATE"].entries()) {
          await writer.run(`PRAGMA wal_checkpoint(${mode});`);
          assert.equal(await value(engine, SUM), String(index + 1));
          await writer.run("INSERT INTO t VALUES (1);");
          assert.equal(await value(engine, SUM), String(index + 2));
        }
      });

      for (const mode of ["WAL", "DELETE", "TRUNCATE", "PERSIST"]) {
        it(`hides a ${mode} transaction until it commits, and for good if its writer crashes`, async () => {
          const [writer, engine] = [box.writer(), await box.open()];
          await writer.run(`PRAGMA journal_mode = ${mode}; ${ballast} ${THOUSAND_WIDE_ROWS}`);
          const written = box.path(mode === "WAL" ? "data.sqlite-wal" : "data.sqlite");
          const before = fs.readFileSync(written);
          await writer.run(UNCOMMITTED);
          assert.ok(!before.equals(fs.readFileSync(written)), "the transaction reached the disk");
          assert.equal(await value(engine, SUM), "1000");
          await writer.run("COMMIT;");
          assert.equal(await value(engine, SUM), "7000");
          await writer.run("BEGIN; UPDATE t SET a = 9;");
          await writer.crash();
          const state = folderState();
          assert.equal(await value(engine, SUM), "7000");
          assert.deepEqual(folderState(), state);
          assert.equal(sqlite3(box.path(), SUM), "7000");
        });
      }

      it("creates and changes nothing, whatever the query", async () => {
        const engine = await box.create(`${WAL} ${ballast} ${THOUSAND_WIDE_ROWS}`);
        const state = folderState();
        await engine.catalog();
        assert.equal((await rows(engine, "SELECT x.a FROM t x, t y WHERE y.rowid < 9 ORDER BY random()")).length, 8000);
        for (const sql of [
          "DELETE FROM t",
          "SELECT 1; DROP TABLE t",
          "WITH x AS (SELECT 1) DELETE FROM t RETURNING a",
          `VACUUM INTO '${box.path("copy")}'`,
          `ATTACH '${box.path("other")}' AS other`,
          "PRAGMA journal_mode = DELETE",
        ]) {
          assert.equal((await failure(rows(engine, sql))).code, "refused", sql);
        }
        const settings = [{ name: "writable_schema", value: "on" }];
        assert.equal((await failure(engine.describe(SUM, { settings }))).code, "refused");
        assert.deepEqual(folderState(), state);
      });

      it("reads a file that was replaced between two calls", async () => {
        const engine = await box.create(`${ballast} CREATE TABLE t AS SELECT 1 AS a`);
        sqlite3(box.path("next"), `${ballast} CREATE TABLE t AS SELECT 2 AS a`);
        assert.equal(await value(engine, SUM), "1");
        fs.renameSync(box.path("next"), box.path());
        assert.equal(await value(engine, SUM), "2");
      });
    });
  }

  for (const [damaged, expected] of Object.entries({ 1: "11", 2: "1" })) {
    it(`ends the log at a bad checksum ${damaged} from its end, as SQLite does`, async () => {
      const writer = box.writer();
      await writer.run(
        `${WAL} CREATE TABLE t (a); ${[1, 10, 100].map((a) => `INSERT INTO t VALUES (${a});`).join("")}`,
      );
      await writer.crash();
      const log = box.path("data.sqlite-wal");
      overwrite(log, fs.statSync(log).size - Number(damaged) * (4096 + 24) + 2000, Buffer.from("damage"));
      assert.equal(await value(await box.open(), SUM), expected);
      assert.equal(sqlite3(box.path(), SUM), expected);
    });
  }

  it("finds the log beside the file that a link points to", async () => {
    await box.writer().run(`${WAL} CREATE TABLE t AS SELECT 5 AS a;`);
    fs.symlinkSync(box.path(), box.path("link"));
    assert.equal(await value(await box.open({ name: "link" }), SUM), "5");
  });

  it("reads every page size and text encoding", async () => {
    for (const [pageSize, encoding] of Object.entries({ 512: "UTF-16le", 8192: "UTF-16be", 65536: "UTF-8" })) {
      const sql = `PRAGMA page_size = ${pageSize}; PRAGMA encoding = '${encoding}';
        CREATE TABLE t AS ${numbers(9000)} SELECT i AS a, 'é😀' AS b FROM n`;
      const engine = await box.create(sql, { name: encoding });
      assert.deepEqual(await rows(engine, "SELECT sum(a), max(b), min(b REGEXP '^é.$') FROM t"), [
        ["40504500", "é😀", "1"],
      ]);
    }
  });

  it("reads rows stored past 4 GiB, in the file and in its log", async () => {
    sqlite3(box.path(), "CREATE TABLE early (a)");
    growSparsely(box.path(), 5 * 2 ** 30);
    const engine = await box.create(THOUSAND_WIDE_ROWS);
    assert.ok(Number(await value(engine, "SELECT rootpage FROM sqlite_schema WHERE name = 't'")) * 4096 > 5 * 2 ** 30);
    assert.equal(await value(engine, SUM), "1000");
    await box.writer().run(`${WAL} UPDATE t SET a = 3 WHERE rowid > 500;`);
    assert.equal(await value(engine, SUM), "2000");
  });

  for (const isolate of [false, true]) {
    it(`names a missing file in full, and does not create it${isolate ? ", in a child process" : ""}`, async () => {
      sqlite3(box.path("date.sqlite"), "CREATE TABLE t (a)");
      const engine = await box.open({ isolate });
      const { code, message } = await failure(engine.catalog());
      assert.equal(code, "source");
      assert.ok(message.startsWith(`There is no database file at ${box.path()}.`), message);
      assert.match(message, /Did you mean .?date\.sqlite/);
      assert.deepEqual(fs.readdirSync(box.path("")), ["date.sqlite"]);
      sqlite3(box.path(), "CREATE TABLE t AS SELECT 4 AS a");
      assert.equal(await value(engine, SUM), "4");
    });
  }

  it("says what is wrong with a file that it cannot read", async () => {
    fs.mkdirSync(box.path("folder"));
    fs.writeFileSync(box.path("text"), "a,b\n1,2\n");
    for (const name of ["cut", "garbled"]) sqlite3(box.path(name), THOUSAND_WIDE_ROWS);
    fs.truncateSync(box.path("cut"), 40_960);
    overwrite(box.path("garbled"), 40_960, Buffer.alloc(4096, 0xff));
    const reasons = { folder: "not a file", text: "not a SQLite database", cut: "damaged", garbled: "damaged" };
    for (const [name, reason] of Object.entries(reasons)) {
      const { code, message } = await failure(rows(await box.open({ name }), SUM));
      assert.equal(code, "source");
      assert.ok(message.startsWith(`${box.path(name)} is ${reason}`), message);
    }
  });
});
