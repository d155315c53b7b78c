import assert from "node:assert/strict";
import { takeRows } from "../../server/src/engines/engine";
import { describeEngines } from "../support/engines";
import { failure, opener, rowsOf, until } from "./support";

describeEngines(
  "PostgreSQL",
  (database) => {
    const open = opener(database);

    it("keeps a parallel plan while it streams", async () => {
      await database.admin(`CREATE TABLE wide AS SELECT generate_series(1, 5000) AS n;
        CREATE FUNCTION reader() RETURNS int LANGUAGE plpgsql PARALLEL SAFE AS 'BEGIN RETURN pg_backend_pid(); END'`);
      const settings = [
        { name: "parallel_setup_cost", value: "0" },
        { name: "parallel_tuple_cost", value: "0" },
        { name: "min_parallel_table_scan_size", value: "0" },
        { name: "parallel_leader_participation", value: "off" },
      ];
      const engine = await open();
      const sql =
        "SELECT n, pid <> pg_backend_pid() FROM (SELECT count(*) AS n, min(reader()) AS pid FROM wide OFFSET 0) x";
      // A busy server can have no worker free.
      await until("a worker reads the table", async () => {
        const [row] = await rowsOf(engine, sql, { settings });
        assert.equal(row![0], "5000");
        return row![1] === "true";
      });
    });

    it("leaves no transaction open, after a result or an error", async () => {
      const engine = await open();
      const [[pid]] = (await rowsOf(engine, "SELECT pg_backend_pid()")) as [[string]];
      const state = () => database.admin(`SELECT state FROM pg_stat_activity WHERE pid = ${pid}`);
      assert.deepEqual(await state(), [["idle"]]);
      await failure(rowsOf(engine, "SELECT 1 / (random() * 0)::int"), "sql");
      assert.deepEqual(await state(), [["idle"]]);
    });

    it("forgets what a function did to the session", async () => {
      await database.admin(`CREATE FUNCTION meddle() RETURNS text LANGUAGE sql
        AS $$SELECT set_config('search_path', 'nowhere', false)$$`);
      const engine = await open();
      await rowsOf(engine, "SELECT meddle()");
      assert.deepEqual(await rowsOf(engine, "SELECT current_schema()"), [["public"]]);
    });

    it("fails a result that goes wrong after its first rows", async () => {
      const sql = "SELECT 1 / (100000 - n) FROM generate_series(1, 100000) n";
      assert.equal((await failure(rowsOf(await open(), sql), "sql")).message, "division by zero");
    });

    it("knows domains, enums and partitioned tables, also when they are newer than the connection", async () => {
      const engine = await open();
      await rowsOf(engine, "SELECT 1");
      await database.admin(`CREATE DOMAIN price AS numeric(8,2); CREATE TYPE mood AS ENUM ('ok');
        CREATE TABLE typed (p price, m mood) PARTITION BY LIST (m)`);
      const kinds = ({ columns }: { columns: readonly { kind: string }[] }) => columns.map(({ kind }) => kind);
      assert.deepEqual(kinds((await engine.catalog({ name: "typed" })).tables[0]!), ["decimal", "text"]);
      await engine.describe("SELECT * FROM typed");
      assert.deepEqual(kinds(await takeRows(engine.query("SELECT * FROM typed"))), ["decimal", "text"]);
    });
  },
  ["postgres"],
);
