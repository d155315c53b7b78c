import assert from "node:assert/strict";
import { describeEngines } from "../support/engines";
import { ended, failure, newMarker, opener, rowsOf, slowQuery, started, urlOf } from "./support";

describeEngines(
  "an account that can only read one table",
  (database) => {
    const open = opener(database);
    const isPostgres = database.dialect === "postgres";
    const [user, password] = [`${database.name}_reader`, "p@ss:/ wörd#%"];
    const openAsReader = () => open({ url: urlOf(database, { username: user }), password });

    before(async () => {
      for (const name of ["shown", "hidden"])
        await database.createTable(name, { columns: { a: "integer" }, rows: [[1]] });
      await database.admin(`CREATE USER ${user} ${isPostgres ? "PASSWORD" : "IDENTIFIED BY"} '${password}'`);
      await database.admin(`GRANT SELECT ON shown TO ${user}`);
    });
    after(() => database.admin(`REVOKE SELECT ON shown FROM ${user}; DROP USER ${user}`));

    it("can look it up, describe it and query it", async () => {
      const engine = await openAsReader();
      assert.equal((await engine.catalog({ name: "shown" })).tables[0]!.columns.length, 1);
      assert.equal((await engine.describe("SELECT * FROM shown")).length, 1);
      assert.deepEqual(await rowsOf(engine, "SELECT a FROM shown"), [["1"]]);
    });

    it("is told that it may not read another", async () => {
      const { message } = await failure(rowsOf(await openAsReader(), "SELECT a FROM hidden"), "sql");
      assert.match(message, /denied.*hidden/);
    });

    it("keeps its own time limit when that is the smaller", async () => {
      const limit = (seconds: number) =>
        database.admin(
          isPostgres
            ? `ALTER USER ${user} SET statement_timeout = '${seconds}s'`
            : `ALTER USER ${user} WITH MAX_STATEMENT_TIME ${seconds}`,
        );
      const current = isPostgres
        ? "extract(epoch FROM current_setting('statement_timeout')::interval)"
        : "@@max_statement_time";
      try {
        await limit(1);
        const endless = isPostgres
          ? slowQuery(database)
          : "SELECT count(*) FROM (SELECT sleep(600) UNION ALL SELECT sleep(600)) s";
        assert.match(
          (await failure(rowsOf(await openAsReader(), endless), "source")).message,
          /server stopped the query/,
        );
        await limit(3600);
        const [row] = await rowsOf(await openAsReader(), `SELECT ${current}`);
        assert.equal(Number(row![0]), database.spec.timeoutMs / 1000 + 1);
      } finally {
        await limit(0);
      }
    });

    it("can stop its own query", async () => {
      const [stop, marker] = [new AbortController(), newMarker()];
      const query = rowsOf(await openAsReader(), slowQuery(database, marker), { signal: stop.signal });
      const stopped = failure(query, "cancelled");
      await started(database, marker);
      stop.abort();
      await stopped;
      await ended(database, marker);
    });
  },
  ["postgres", "mysql"],
);
