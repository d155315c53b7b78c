import assert from "node:assert/strict";
import { takeRows, type Engine } from "../../server/src/engines/engine";
import { BALLAST, failure, numbers, rows, useSandbox, value } from "./support";

const SHOP = `
  CREATE TABLE customers (id INTEGER PRIMARY KEY, name VARCHAR(20), "Home town" TEXT);
  CREATE TABLE orders (region TEXT, id INT, customer INT REFERENCES customers, status TEXT, total DECIMAL(9,2),
    placed DATETIME, gift BOOLEAN, note, PRIMARY KEY (id, region));
  CREATE TABLE lines (region, order_id, FOREIGN KEY (order_id, region) REFERENCES orders (id, region));
  CREATE VIEW paid AS SELECT id, total, note FROM orders WHERE status = 'paid';
  CREATE VIEW stale AS SELECT * FROM dropped;
  INSERT INTO customers VALUES (1, 'Ada', 'Leeds'), (2, NULL, NULL);
  INSERT INTO orders VALUES ('eu', 1, 1, 'paid', 9.5, '2026-11-26 01:00:00', 1, '{"a": 1}'),
    ('eu', 2, 2, 'open', 3, NULL, 0, 'secretword');`;

for (const [where, ballast] of Object.entries({ "the calling thread": "", "a worker": BALLAST })) {
  describe(`SQLite queries on ${where}`, () => {
    const box = useSandbox();
    let engine: Engine;
    beforeEach(async () => (engine = await box.create(`BEGIN; ${SHOP} ${ballast} COMMIT;`)));

    it("gives exact values", async () => {
      const sql = `SELECT 9223372036854775807, -9223372036854775807 - 1, 9007199254740993, 0.1 + 0.2, 1e999, x'00ff',
        x'', '', NULL, 'a' || char(0) || 'é😀'`;
      const integers = ["9223372036854775807", "-9223372036854775808", "9007199254740993"];
      assert.deepEqual(await rows(engine, sql), [
        [...integers, "0.30000000000000004", "Infinity", "\\x00ff", "\\x", "", null, "a\0é😀"],
      ]);
      assert.match((await failure(rows(engine, "SELECT sum(9223372036854775807) FROM orders"))).message, /overflow/);
    });

    it("types columns by their declarations, or else by their values", async () => {
      const kinds = async (sql: string) => (await takeRows(engine.query(sql))).columns.map(({ kind }) => kind).join();
      assert.equal(await kinds("SELECT total, placed, gift FROM orders WHERE 0"), "decimal,timestamp,boolean");
      assert.equal(await kinds("SELECT count(*), avg(id), max(status) FROM orders"), "integer,float,text");
      assert.deepEqual(await rows(engine, "SELECT gift FROM orders ORDER BY id"), [["true"], ["false"]]);
    });

    it("streams every row once, in order", async () => {
      const expected = Array.from({ length: 4_000 }, (_, index) => [String(index + 1)]);
      assert.deepEqual(await rows(engine, `${numbers(4_000)} SELECT i FROM n`), expected);
    });

    it("has REGEXP", async () => {
      const sql = String.raw`SELECT 'ab12' REGEXP '^[a-z]+\d{2}$', 'AB' REGEXP 'ab', 'AB' REGEXP '(?i)ab',
        NULL REGEXP 'a', 'a' REGEXP NULL, 12 REGEXP '^12$', '😀' REGEXP '^.$', 'a@b' REGEXP 'a\@b', '' REGEXP '^$'`;
      assert.deepEqual(await rows(engine, sql), [["1", "0", "1", null, null, "1", "1", "1", "1"]]);
      for (const pattern of ["'('", "'[[:digit:]]'", "(note || '(')"]) {
        const { message } = await failure(rows(engine, `SELECT status REGEXP ${pattern} FROM orders`));
        assert.match(message, /^invalid regular expression/);
        assert.doesNotMatch(message, /secretword/);
      }
    });

    it("refuses a double-quoted name that is no column", async () => {
      for (const condition of [
        `"Nmae" IS NULL`,
        `"gone" IS NOT NULL`,
        `"gone" = 'x'`,
        `'x' = "gone"`,
        `length("gone") > 0`,
        `"gone" IN ('a')`,
        `id > "gone"`,
        `id = "gone"`,
        `id BETWEEN 1 AND "gone"`,
        `id + "gone" > 1`,
        `name <> "Home twon"`,
        `coalesce("gone", name) IS NULL`,
        `name = "Ada" AND "gone" IS NULL`,
        `id IN (SELECT "gone" FROM orders)`,
        `1 GROUP BY id, "gone"`,
      ]) {
        const sql = `SELECT count(*) FROM customers WHERE ${condition}`;
        const { message, details } = await failure(rows(engine, sql));
        assert.match(message, /^no such column/, condition);
        assert.equal(details.position, sql.search(/"(Nmae|gone|Home twon)"/), condition);
      }
    });

    it("still takes double-quoted text and real double-quoted names", async () => {
      for (const condition of [
        `status = "paid"`,
        `"status" <> "open"`,
        `status IN ("paid", "sent")`,
        `status LIKE "p%"`,
        `placed > "2026-01-01"`,
        `strftime("%Y", placed) = "2026"`,
        `customer IN (SELECT id FROM customers WHERE "Home town" = "Leeds")`,
      ]) {
        assert.equal(await value(engine, `SELECT group_concat(id) FROM orders WHERE ${condition}`), "1", condition);
      }
    });

    it("places each error, and names the nearest name", async () => {
      for (const [marked, expected] of [
        ["SELECT 'é😀', ^stauts FROM orders", /^no such column: stauts\. Did you mean .?status/],
        ["SELECT id FROM ^ordres", /^no such table: ordres\. Did you mean .?orders/],
        ["SELECT ^lenght(status) FROM orders", /^no such function: lenght\. Did you mean .?length/],
        ["SELECT id FROM orders\nWHERE id = ^= 1", /syntax error/],
        ["SELECT ^id FROM orders, customers", /^ambiguous column name/],
        ["SELECT id FROM orders WHERE^", /^incomplete input/],
        ["SELECT id FROM orders WHERE id = ^:id", /starts a parameter/],
        ["SELECT 1 FROM orders WHERE NULL REGEXP ^'a{2,1}'", /^invalid regular expression/],
      ] as const) {
        const { code, message, details } = await failure(engine.describe(marked.replace("^", "")));
        assert.match(message, expected);
        assert.deepEqual([code, details.position], ["sql", marked.indexOf("^")], marked);
      }
    });

    it("keeps a cell out of an error's message", async () => {
      const { message, details } = await failure(
        rows(engine, "SELECT json_extract('{}', note) FROM orders WHERE id = 2"),
      );
      assert.doesNotMatch(message, /secretword/);
      assert.match(details.withCells!, /secretword/);
    });

    it("applies a setting to one query alone", async () => {
      const [sql, settings] = ["SELECT 'a' LIKE 'A'", [{ name: "case_sensitive_like", value: "on" }]];
      assert.deepEqual((await takeRows(engine.query(sql, { settings }))).rows, [["0"]]);
      assert.equal(await value(engine, sql), "1");
    });

    it("lists tables and views with their types and keys", async () => {
      const tables = new Map((await engine.catalog()).tables.map((table) => [table.name, table]));
      tables.delete("ballast");
      assert.deepEqual(
        [...tables.values()].map(({ name, isView, columns }) => [name, isView, columns.map(({ kind }) => kind).join()]),
        [
          ["customers", false, "integer,text,text"],
          ["lines", false, "other,other"],
          ["orders", false, "text,integer,integer,text,decimal,timestamp,boolean,other"],
          ["paid", true, "integer,decimal,other"],
          ["stale", true, ""],
        ],
      );
      assert.deepEqual(tables.get("orders")!.primaryKey, ["id", "region"]);
      assert.deepEqual(tables.get("orders")!.foreignKeys, [
        { columns: ["customer"], table: { name: "customers" }, to: ["id"] },
      ]);
      assert.deepEqual(tables.get("lines")!.foreignKeys, [
        { columns: ["order_id", "region"], table: { name: "orders" }, to: ["id", "region"] },
      ]);
      assert.deepEqual((await engine.catalog({ schema: "main", name: "PAID" })).tables, [tables.get("paid")]);
      assert.deepEqual((await engine.catalog({ schema: "other", name: "paid" })).tables, []);
    });
  });
}
