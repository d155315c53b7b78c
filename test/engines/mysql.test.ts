import assert from "node:assert/strict";
import { describeEngines } from "../support/engines";
import { failure, numbersQuery, opener, rowsOf } from "./support";

// Where other engines fail, these servers give a wrong answer and a warning.
describeEngines(
  "MySQL and MariaDB",
  (database) => {
    const open = opener(database);
    const HOPELESS = "concat(repeat('a', 40), 'b')";

    it("fails a regular expression that gave up, and not the next query", async () => {
      const engine = await open();
      const { message } = await failure(rowsOf(engine, `SELECT ${HOPELESS} REGEXP '^(a+)+$'`), "sql");
      assert.match(message, /limit exceeded|timeout exceeded/i);
      assert.deepEqual(await rowsOf(engine, "SELECT 1"), [["1"]]);
    });

    for (const count of [200, 70_000]) {
      it(`fails it behind ${count} other warnings too`, async () => {
        const sql = `SELECT sum(1 / (i - i)), sum(if(i = 0, ${HOPELESS}, 'b') REGEXP '^(a+)+$')
          FROM (${numbersQuery(database, count)} UNION ALL SELECT 0) n`;
        await failure(rowsOf(await open(), sql), "sql");
      });
    }

    it("lets harmless warnings be", async () => {
      const sql = `SELECT count(1 / (i - i)), count(*) FROM (${numbersQuery(database, 70_000)}) n`;
      assert.deepEqual(await rowsOf(await open(), sql), [["0", "70000"]]);
    });

    it("does not cut a long GROUP_CONCAT", async () => {
      const sql = `SELECT length(group_concat(repeat('x', 999))) FROM (${numbersQuery(database, 2000)}) n`;
      assert.deepEqual(await rowsOf(await open(), sql), [["1999999"]]);
    });

    it("does not end a long recursion early", async () => {
      const sql =
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000) SELECT count(*) FROM n";
      assert.deepEqual(await rowsOf(await open(), sql), [["5000"]]);
    });

    it("keeps one query's variables from the next", async () => {
      const engine = await open();
      await rowsOf(engine, "SELECT @n := 5");
      assert.deepEqual(await rowsOf(engine, "SELECT @n"), [[null]]);
    });

    it("writes bits, padded integers and zero dates by value", async () => {
      await database.admin(`SET sql_mode = ''; CREATE TABLE odd (b bit(12), z int(5) zerofill, d date, y year);
        INSERT INTO odd VALUES (258, 42, '0000-00-00', 2026)`);
      assert.deepEqual(await rowsOf(await open(), "SELECT * FROM odd"), [["258", "42", "0000-00-00", "2026"]]);
    });
  },
  ["mysql"],
);
