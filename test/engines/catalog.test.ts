import assert from "node:assert/strict";
import { describeEngines } from "../support/engines";
import { failure, opener, rowsOf, slowQuery } from "./support";

describeEngines("engine catalog", (database) => {
  const open = opener(database);
  const { dialect } = database;
  const other = `${database.name}_other`;
  const hasKeys = dialect !== "trino";
  const hasSchemas = dialect !== "sqlite";

  before(async () => {
    const parentKey = hasKeys ? ", PRIMARY KEY (b, a)" : "";
    const childKey = hasKeys ? ", FOREIGN KEY (y, x) REFERENCES parent (b, a)" : "";
    await database.admin(`CREATE TABLE parent (a integer, b integer${parentKey})`);
    await database.admin(`CREATE TABLE child (x integer, y integer${childKey})`);
    await database.admin("CREATE VIEW parents AS SELECT a FROM parent");
    await database.createTable("Größe's", { columns: { n: "integer" } });
    if (!hasSchemas) return;
    await database.admin(`CREATE SCHEMA ${other}`);
    await database.admin(`CREATE TABLE ${other}.parent AS SELECT 7 AS elsewhere`);
  });

  after(async () => {
    if (dialect === "mysql") await database.admin(`DROP SCHEMA ${other}`);
    if (dialect === "trino") await database.admin(`DROP SCHEMA ${other} CASCADE`);
  });

  it("lists tables and views with their columns and keys", async () => {
    const { tables, defaultSchemas } = await (await open()).catalog();
    const find = (name: string) =>
      tables.find((table) => table.name === name && (!table.schema || defaultSchemas.includes(table.schema)))!;
    const [parent, child, view] = [find("parent"), find("child"), find("parents")];
    assert.deepEqual([parent.isView, view.isView], [false, true]);
    assert.deepEqual(
      parent.columns.map(({ name, kind }) => `${name} ${kind}`),
      ["a integer", "b integer"],
    );
    assert.deepEqual(
      view.columns.map(({ name }) => name),
      ["a"],
    );
    assert.deepEqual(parent.primaryKey, hasKeys ? ["b", "a"] : []);
    assert.deepEqual(
      child.foreignKeys.map(({ columns, table, to }) => [columns, table.name, to]),
      hasKeys ? [[["y", "x"], "parent", ["b", "a"]]] : [],
    );
    assert.equal(
      tables.some(({ schema }) => schema === other),
      hasSchemas,
    );
    assert.ok(!tables.some(({ schema }) => schema === "information_schema"));
  });

  it("finds one table whatever its case", async () => {
    const engine = await open();
    const { tables } = await engine.catalog({ name: "GRÖßE'S" });
    assert.deepEqual([...new Set(tables.map(({ name }) => name.toLowerCase()))], ["größe's"]);
    assert.deepEqual((await engine.catalog({ name: "paren_" })).tables, []);
  });

  it("sees a table that was created after the first look", async () => {
    const engine = await open();
    const name = `late_${database.name}`;
    assert.equal((await engine.catalog({ name })).tables.length, 0);
    await database.createTable(name, { columns: { n: "integer" }, rows: [[1]] });
    assert.equal((await engine.catalog({ name })).tables.length, 1);
    await database.admin(`INSERT INTO ${name} VALUES (2)`);
    assert.deepEqual(await rowsOf(engine, `SELECT count(*) FROM ${name}`), [["2"]]);
  });

  if (hasSchemas) {
    it("finds a table in a named schema", async () => {
      const { tables } = await (await open()).catalog({ schema: other.toUpperCase(), name: "Parent" });
      assert.deepEqual(
        tables.map(({ schema, columns }) => [schema, columns[0]!.name]),
        [[other, "elsewhere"]],
      );
    });

    it("looks for unqualified names in `schema`, and only there", async () => {
      const engine = await open({ schema: other });
      assert.deepEqual(await rowsOf(engine, "SELECT * FROM parent"), [["7"]]);
      assert.equal((await engine.catalog({ name: "parent" })).defaultSchemas[0], other);
      if (dialect !== "duckdb") await failure(rowsOf(engine, "SELECT * FROM child"), "sql");
    });

    it("never reads the default schema in place of a misspelt one", async () => {
      await failure(rowsOf(await open({ schema: "no_such" }), "SELECT * FROM parent"), "sql", "source");
    });
  }

  if (dialect === "trino") {
    it("reaches another catalog", async () => {
      const engine = await open();
      const { tables } = await engine.catalog({ catalog: "TPCH", schema: "tiny", name: "region" });
      assert.deepEqual(
        tables.map(({ catalog, columns }) => [catalog, columns.length]),
        [["tpch", 3]],
      );
      assert.deepEqual((await engine.catalog({ catalog: "no_such", schema: "tiny", name: "region" })).tables, []);
    });
  }

  it("describes a query without running it", async () => {
    const engine = await open();
    assert.equal((await engine.describe(slowQuery(database))).length, 1);
    const long = `SELECT a, b AS a FROM parent WHERE a IN (${[...Array(3000).keys()].join(", ")}); -- end`;
    assert.deepEqual(
      (await engine.describe(long)).map(({ name }) => name),
      ["a", "a"],
    );
  });

  const MISTAKES = {
    "an unknown column": "SELECT '😀' AS x,\n  '😀' AS y, ^nope FROM parent",
    "an unknown table": "\n SELECT '😀'\nFROM ^nope",
    "a syntax error": "\n SELECT '😀'\nFROM parent WHERE a > 1 AND ^FROM 1",
    "an unknown column in a long query": `SELECT 1 FROM parent WHERE a IN (${[...Array(3000).keys()].join(", ")})\nAND ^nope = 1`,
  };
  for (const [mistake, marked] of Object.entries(MISTAKES)) {
    it(`places ${mistake}`, async () => {
      const engine = await open();
      const sql = marked.replace("^", "");
      for (const call of [() => engine.describe(sql), () => rowsOf(engine, sql)]) {
        const { message, details } = await failure(call(), "sql");
        assert.match(message, /nope|from/i);
        assert.equal(details.position, marked.indexOf("^"));
      }
    });
  }
});
