import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { openEngine as openDatabase } from "../../server/src/engines/duckdb";
import { takeRows } from "../../server/src/engines/engine";
import { onDuckdb } from "../support/admin";
import { cleanUpFolders, csv, failure, fileRelation, Folder } from "./support";

const ENDLESS = "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT count(*) FROM r";

describe("the embedded DuckDB", () => {
  cleanUpFolders();

  it("reads no file but the datasets', and writes none", async () => {
    const data = new Folder({ "t.csv": "a\n1\n", "other.csv": "a\nprivate\n" }, [fileRelation("t.csv")]);
    const [own, other] = [join(data.root, "t.csv"), join(data.root, "other.csv")];
    await data.rows();
    for (const sql of [
      `SELECT * FROM '${other}'`,
      `WITH a AS (FROM "${other}"), "${other}" AS (SELECT 1) FROM a`,
      `SELECT * FROM read_text('${other}')`,
      `SELECT * FROM glob('${data.root}/*')`,
      `SELECT * FROM query('FROM t')`,
      "SELECT * FROM 'http://127.0.0.1:1/a.csv'",
      `COPY (SELECT 2) TO '${own}'`,
      `SELECT 1; COPY (SELECT 2) TO '${own}'`,
      `ATTACH '${join(data.root, "new.duckdb")}'`,
      "INSTALL httpfs",
      "SET enable_external_access = true",
    ]) {
      assert.doesNotMatch((await data.error(sql)).message, /private/);
    }
    const settings = [{ name: "enable_external_access", value: "true" }];
    assert.equal((await failure(takeRows(data.engine.query("FROM t", { settings })))).code, "refused");
    assert.equal(readFileSync(own, "utf8"), "a\n1\n");
    assert.deepEqual(readdirSync(data.root).sort(), ["other.csv", "t.csv"]);
  });

  it("keeps a setting to its own query", async () => {
    const data = csv("a\n7\n");
    const settings = [{ name: "integer_division", value: "true" }];
    assert.deepEqual((await takeRows(data.engine.query("SELECT a / 2 FROM t", { settings }))).rows, [["3"]]);
    assert.deepEqual(await data.rows("SELECT a / 2 FROM t"), [["3.5"]]);
  });

  it("keeps cells out of an error's message", async () => {
    const { message, details } = await csv("a\nann@example.com\n").error("SELECT a::INT FROM t");
    assert.equal(message, "A value of the column could not be converted to INTEGER.");
    assert.match(details.withCells!, /ann@example\.com/);
  });

  it("places an error in the query, and names the nearest dataset", async () => {
    const data = new Folder({ "t.csv": "a\n1\n" }, [fileRelation("t.csv", { name: "orders" })]);
    assert.equal((await failure(data.engine.describe("SELECT 'é', nope FROM orders"))).details.position, 12);
    assert.match((await data.error("FROM order_s")).message, /Did you mean orders\?/);
  });

  it("spills to a private folder, and removes it", async () => {
    const data = csv("a\n1\n");
    const [temporary, usual] = [join(data.root, "tmp"), { ...process.env }];
    mkdirSync(temporary);
    Object.assign(process.env, { TMPDIR: temporary, TEMP: temporary });
    try {
      const settings = [
        { name: "memory_limit", value: "60MB" },
        { name: "threads", value: "1" },
      ];
      const sorted = "SELECT md5(i::VARCHAR) FROM range(1500000) r(i) ORDER BY 1";
      const spilled: string[] = [];
      for await (const { rows } of data.engine.query(sorted, { settings })) {
        assert.ok(rows.length > 0);
        for (const name of readdirSync(temporary)) {
          if (process.platform !== "win32") assert.equal(statSync(join(temporary, name)).mode & 0o777, 0o700);
          spilled.push(...readdirSync(join(temporary, name)));
        }
        break;
      }
      assert.ok(spilled.length > 0);
      await data.engine.close();
      assert.deepEqual(readdirSync(temporary), []);
    } finally {
      for (const name of ["TMPDIR", "TEMP"]) {
        if (usual[name] === undefined) delete process.env[name];
        else process.env[name] = usual[name];
      }
    }
  });

  it("ends a query at the time-out or when stopped, and runs the next", async () => {
    assert.equal((await new Folder({}, [], 200).error(ENDLESS)).code, "timeout");
    const data = csv("a\n1\n");
    assert.equal(
      (await failure(takeRows(data.engine.query(ENDLESS, { signal: AbortSignal.timeout(200) })))).code,
      "cancelled",
    );
    assert.deepEqual(await data.rows(), [["1"]]);
  });

  it("lets a call go on when another that was reading the same file is stopped", async () => {
    const data = csv(`a,b\n${'1,"x\ny"\n'.repeat(200_000)}`);
    const stopped = data.engine.catalog({ name: "t" }, AbortSignal.timeout(100)).catch(() => undefined);
    assert.deepEqual(await data.rows("SELECT sum(a) FROM t"), [["200000"]]);
    await stopped;
  });

  it("sees each new version of a file, even of the same size", async () => {
    const data = csv("a\n100\n");
    for (const value of ["100", "0.5", "007", "200"]) {
      data.write("t.csv", `a\n${value}\n`);
      assert.deepEqual(await data.rows(), [[value]]);
    }
  });

  it("fails a query whose file changes after rows were given", async () => {
    const data = csv(`a\n${"1\n".repeat(10_000)}`);
    const read = async (): Promise<void> => {
      for await (const { rows } of data.engine.query("FROM t"))
        appendFileSync(join(data.root, "t.csv"), `${rows.length}\n`);
    };
    assert.match((await failure(read())).message, /A file of t changed while it was being read/);
  });

  it("answers from one whole version of a file that is being rewritten, or not at all", async () => {
    const version = (value: string): string => `a\n${`${value}\n`.repeat(50_000)}`;
    const data = csv(version("1"));
    for (const delay of [0, 10, 30, 60]) {
      data.write("t.csv", version("1"));
      const rewritten = new Promise((done) => setTimeout(() => done(data.write("t.csv", version("0.4"))), delay));
      const answer = await data.rows("SELECT sum(a) FROM t").then(String, (error: Error) => error.message);
      assert.match(answer, /^(50000|20000\.0|A file of t changed while it was being read.*)$/);
      await rewritten;
    }
  });

  it("holds a database file only during a query, and never makes or writes one", async () => {
    const path = join(new Folder({}, []).root, "shop.duckdb");
    const engine = openDatabase({ type: "duckdb", path, timeoutMs: 60_000 });
    assert.match((await failure(engine.catalog())).message, /There is no DuckDB database at/);
    assert.ok(!existsSync(path));
    await onDuckdb(path, "CREATE TABLE t AS SELECT 1 AS a");
    assert.equal((await failure(takeRows(engine.query("DELETE FROM t")))).code, "refused");
    assert.deepEqual((await takeRows(engine.query("FROM t"))).rows, [["1"]]);
    const writer = `require("@duckdb/node-api").DuckDBInstance.create(process.argv[1])
      .then(async (database) => (await database.connect()).run("UPDATE t SET a = 2"))`;
    execFileSync(process.execPath, ["-e", writer, path]);
    assert.deepEqual((await takeRows(engine.query("FROM t"))).rows, [["2"]]);
    await engine.close();
  });
});
