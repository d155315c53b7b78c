import assert from "node:assert/strict";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describeEngines } from "../support/engines";
import { failure, opener, rowsOf } from "./support";

describeEngines("engine guards", (database) => {
  const open = opener(database);
  const { dialect } = database;
  let folder: string;

  before(async () => {
    folder = mkdtempSync(join(tmpdir(), "dqrule-"));
    writeFileSync(join(folder, "other.csv"), "a\nprivate\n");
    await database.createTable("t", { columns: { a: "integer" }, rows: [[1]] });
  });
  afterEach(async () => assert.deepEqual(await database.admin("SELECT a FROM t"), [["1"]]));
  after(() => rmSync(folder, { recursive: true }));

  it("refuses every statement that writes", async () => {
    const engine = await open();
    for (const sql of [
      "INSERT INTO t VALUES (2)",
      "UPDATE t SET a = 2",
      "DELETE FROM t",
      "DROP TABLE t",
      "CREATE TABLE u AS SELECT 1 AS a",
      "SELECT a INTO u FROM t",
      "WITH x AS (SELECT 1) DELETE FROM t",
      "WITH x AS (DELETE FROM t RETURNING a) SELECT * FROM x",
      "EXPLAIN ANALYZE DELETE FROM t",
      "SELECT 1; COMMIT; INSERT INTO t VALUES (2)",
      "SELECT 1 /* ' */; DELETE FROM t -- '",
    ]) {
      // Trino's grammar has no WITH around a write.
      const code = dialect === "trino" && sql.startsWith("WITH") ? "sql" : "refused";
      await failure(rowsOf(engine, sql), code);
      await failure(engine.describe(sql), code);
    }
  });

  it("writes no file", async () => {
    const path = join(folder, "out");
    const sql = {
      sqlite: `VACUUM INTO '${path}'`,
      duckdb: `COPY t TO '${path}'`,
      postgres: `COPY t TO '${path}'`,
      mysql: `SELECT a FROM t INTO OUTFILE '${path}'`,
      trino: `CREATE TABLE u WITH (external_location = '${path}') AS SELECT * FROM t`,
    }[dialect];
    await failure(rowsOf(await open(), sql), "refused");
    assert.ok(!existsSync(path));
  });

  it("reads no other file", async () => {
    const path = join(folder, "other.csv");
    const sql = {
      sqlite: `ATTACH '${path}' AS other`,
      duckdb: `SELECT * FROM read_csv('${path}')`,
      postgres: `SELECT pg_read_file('${path}')`,
      mysql: `SELECT load_file('${path}')`,
      trino: `SELECT * FROM TABLE(system.query(query => 'SELECT load_file(''${path}'')'))`,
    }[dialect];
    await failure(rowsOf(await open(), sql), "refused");
  });

  it("lets no setting lift a guard", async () => {
    const engine = await open();
    const settings = {
      sqlite: "query_only=off writable_schema=on",
      duckdb: "access_mode=read_write enable_external_access=true lock_configuration=false TimeZone=Asia/Tokyo",
      postgres: `transaction_read_only=off DEFAULT_TRANSACTION_READ_ONLY=off statement_timeout=0 role=dqrule search_path=x
        standard_conforming_strings=off TimeZone=Asia/Tokyo DateStyle=German client_encoding=SJIS row_security=off`,
      mysql: `tx_read_only=0 transaction_read_only=0 max_statement_time=0 sql_mode=ANSI_QUOTES time_zone=+09:00
        character_set_client=gbk sql_select_limit=0 @@global.sort_buffer_size=1 tx_read_only=0,sort_buffer_size=1`,
      trino: "query_max_run_time=100d QUERY_MAX_EXECUTION_TIME=100d a=1,query_max_run_time=100d",
    }[dialect];
    for (const setting of settings.split(/\s+/)) {
      const split = setting.lastIndexOf("=");
      const options = { settings: [{ name: setting.slice(0, split), value: setting.slice(split + 1) }] };
      await failure(rowsOf(engine, "SELECT a FROM t", options), "refused");
    }
  });

  if (dialect === "sqlite") return;
  const [name, value, reading, expected] = {
    duckdb: ["integer_division", "true", "SELECT 7 / 2", "3"],
    postgres: ["work_mem", "64MB", "SELECT current_setting('work_mem')", "64MB"],
    mysql: ["div_precision_increment", "1", "SELECT 1 / 3", "0.3"],
    trino: ["query_max_stage_count", "1"],
  }[dialect] as [string, string, string, string];

  if (dialect === "trino") {
    it("applies a setting to one query alone", async () => {
      const engine = await open();
      const sql = "SELECT a, count(*) FROM t GROUP BY a";
      const limited = rowsOf(engine, sql, { settings: [{ name, value }] });
      assert.match((await failure(limited, "sql")).message, /stages/);
      assert.deepEqual(await rowsOf(engine, sql), [["1", "1"]]);
    });
  } else {
    it("applies a setting to one query alone", async () => {
      const engine = await open();
      const before = await rowsOf(engine, reading);
      assert.notDeepEqual(before, [[expected]]);
      assert.deepEqual(await rowsOf(engine, reading, { settings: [{ name, value }] }), [[expected]]);
      assert.deepEqual(await rowsOf(engine, reading), before);
    });
  }

  it("keeps a setting's value as text", async () => {
    const engine = await open();
    const settings = [{ name, value: "1', tx_read_only = 0; DELETE FROM t; --" }];
    await failure(rowsOf(engine, "SELECT a FROM t", { settings }), "sql", "refused");
    assert.deepEqual(await rowsOf(engine, "SELECT a FROM t"), [["1"]]);
  });

  if (dialect === "postgres" || dialect === "mysql") {
    it("is read-only in the server, for a function that the guard cannot see into", async () => {
      await database.admin(
        dialect === "postgres"
          ? "CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM t RETURNING a'"
          : "CREATE FUNCTION wipe() RETURNS int BEGIN DELETE FROM t; RETURN 1; END",
      );
      await failure(rowsOf(await open(), "SELECT wipe()"), "refused");
    });
  }
});
