import assert from "node:assert/strict";
import { describeEngines } from "../support/engines";
import { dataset, projectOn } from "./rule-support";
import { failure, opener, rowsOf, urlOf } from "./support";

describeEngines(
  "schemas",
  (database) => {
    const open = opener(database);
    const user = `${database.name}_dev`;

    before(() =>
      database.admin(`CREATE EXTENSION citext; CREATE SCHEMA sales;
        CREATE TABLE sales.people (email citext); INSERT INTO sales.people VALUES ('Ann@Example.com');
        CREATE TABLE public.people (other int); CREATE TABLE public.banned AS SELECT 1 AS id;
        CREATE VIEW sales.seen AS SELECT id FROM public.banned;
        CREATE USER ${user} PASSWORD 'its-own'; CREATE SCHEMA AUTHORIZATION ${user}`),
    );
    after(() => database.admin(`DROP OWNED BY ${user}; DROP USER ${user}`));

    it("compares citext from public as psql does", async () => {
      const rules = dataset("people", { known: "forbid: email = 'ann@example.com'" });
      const results = await projectOn(database, { schema: "sales" }).results(rules);
      assert.equal(results["people.known"]!.outcome, "fail");
    });

    it("lets no table of another schema stand in", async () => {
      const engine = await open({ schema: "SALES" });
      for (const sql of [
        "SELECT 1 FROM people WHERE 1 IN (SELECT id FROM banned)",
        'TABLE "banned"',
        "SELECT * FROM ONLY BANNED",
      ]) {
        const { message, details } = await failure(rowsOf(engine, sql), "sql");
        assert.deepEqual(
          [message, details.position],
          ['relation "sales.banned" does not exist', sql.search(/"?banned/i)],
        );
      }
      const results = await projectOn(database, { schema: "sales" }).results(
        dataset("banned", { id: "use: not_null(id)" }),
      );
      assert.match(results["banned.id"]!.message, /no table "banned"/);
    });

    it("reaches it by its full name, through a view, and shadowed by WITH", async () => {
      const engine = await open({ schema: "sales" });
      for (const sql of [
        "SELECT banned.id FROM public.banned",
        "SELECT id FROM seen",
        "WITH banned AS (SELECT 1) SELECT * FROM banned",
        "SELECT count(*) FROM pg_namespace WHERE nspname = 'sales'",
      ]) {
        assert.deepEqual(await rowsOf(engine, sql), [["1"]]);
      }
    });

    it("gives the schemas that names really resolve in", async () => {
      const schemasOf = async (changes: object) =>
        (await (await open(changes)).catalog({ name: "people" })).defaultSchemas;
      assert.deepEqual(await schemasOf({}), ["public"]);
      assert.deepEqual(await schemasOf({ schema: "SALES" }), ["sales"]);
      assert.deepEqual(await schemasOf({ schema: "nowhere" }), ["nowhere"]);
      assert.deepEqual(await schemasOf({ url: urlOf(database, { username: user }), password: "its-own" }), [
        user,
        "public",
      ]);
    });

    it("lets no rule move them", async () => {
      for (const name of ["search_path", "role"]) {
        await failure(rowsOf(await open(), "SELECT 1", { settings: [{ name, value: "sales" }] }), "refused");
      }
    });
  },
  ["postgres"],
);
