import assert from "node:assert/strict";
import { describeEngines } from "../support/engines";
import { dataset, outcomes, projectOn, resultsIn } from "./rule-support";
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
        const sql = `SELECT count(str_to_date(concat('x', i), '%Y')), sum(if(i = 0, ${HOPELESS}, 'b') REGEXP '^(a+)+$')
          FROM (${numbersQuery(database, count)} UNION ALL SELECT 0) n`;
        await failure(rowsOf(await open(), sql), "sql");
      });
    }

    it("fails where the server misread a value, and keeps the cell out of the message", async () => {
      await database.admin(`CREATE TABLE texts (amount varchar(20), day varchar(20), body text);
        INSERT INTO texts VALUES ('1,200.50', 'Quartember', '{"a": Quartember')`);
      const engine = await open();
      for (const value of [
        "sum(amount)",
        "amount < 5",
        "CAST(amount AS DECIMAL(9, 2))",
        "CAST(day AS DATE)",
        "day < DATE '2026-01-01'",
        "json_extract(body, '$.a')",
      ]) {
        const { message } = await failure(rowsOf(engine, `SELECT ${value} FROM texts`), "sql");
        assert.doesNotMatch(message, /200|Quartember/);
      }
    });

    it("makes that an error of the rules at fault alone", async () => {
      await database.admin("CREATE TABLE prices (amount varchar(20)); INSERT INTO prices VALUES ('1,200.50'), ('2')");
      const rules = dataset("prices", {
        total: "metric: sum(amount)\nfail: > 100",
        small: "expect: amount < 100",
        present: "use: not_null(amount)",
        numeric: "use: parses_as_number(amount)",
      });
      const project = projectOn(database).write({ "rules.dqrule": rules });
      const run = (rows: string) => project.cli(["run", "--format", "json", "--rows", rows]).stdout;
      const report = run("0");
      assert.deepEqual(outcomes(resultsIn(report)), {
        "prices.total": "error",
        "prices.small": "error",
        "prices.present": "pass",
        "prices.numeric": "fail",
      });
      assert.doesNotMatch(report, /1,200/);
      assert.match(resultsIn(run("5"))["prices.total"]!.message, /'1,200\.50'/);
    });

    it("says why a view has no columns", async () => {
      await database.admin("CREATE TABLE gone (a int); CREATE VIEW orphan AS SELECT a FROM gone; DROP TABLE gone");
      const results = await projectOn(database).results(dataset("orphan", { a: "use: not_null(a)" }));
      assert.match(results["orphan.a"]!.message, /references invalid table/);
    });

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
