import assert from "node:assert/strict";
import { accept, labels } from "./completing";
import { inRule } from "./fixture";

const query = (sql: string) => inRule(`failed_rows: ${sql.replaceAll("\n", "\n      ")}`);
const ORDERS = "id, customer_id, amount, placed";

describe("completion in SQL", () => {
  // prettier-ignore
  const COLUMNS: [title: string, sql: string, expected: string][] = [
    ["one side of a join", "SELECT 1 FROM orders a JOIN customers b ON b.$0", "id, email"],
    ["an alias that is defined after the cursor", "SELECT c.$0 FROM orders o JOIN customers c ON true", "id, email"],
    ["a table by its own name", "SELECT customers.e$0 FROM orders, customers", "id, email"],
    ["the rule's rows", "SELECT t.$0 FROM ${tableName} t", ORDERS],
    ["the rule's rows by their table's name", "SELECT orders.$0 FROM ${tableName}", ORDERS],
    ["a subquery", "SELECT s.$0 FROM (SELECT id, sum(amount) AS total, amount * 2 twice FROM orders) s", "id, total, twice"],
    ["a CTE", "WITH s AS (SELECT email FROM customers) SELECT s.$0 FROM s", "email"],
    ["a CTE with a list of names", "WITH s(a, b) AS (SELECT * FROM customers) SELECT x.$0 FROM s x", "a, b"],
    ["stars through two levels", "SELECT z.$0 FROM (SELECT y.*, 1 AS n FROM (SELECT * FROM customers) y, odd) z", "id, email, n"],
    ["a CTE that shadows a table", "WITH orders AS (SELECT amount FROM orders) SELECT o.$0 FROM orders o", "amount"],
    ["the table inside the CTE that shadows it", "WITH orders AS (SELECT $0 FROM orders) SELECT 1", ORDERS],
    ["a recursive CTE inside itself", "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT n.$0 FROM n) SELECT 1", "i"],
    ["an alias that shadows an outer one", "SELECT 1 FROM orders a WHERE EXISTS (SELECT a.$0 FROM customers a)", "id, email"],
    ["an outer alias", "SELECT 1 FROM orders o WHERE EXISTS (SELECT 1 FROM customers c WHERE c.id = o.$0)", ORDERS],
    ["an inner alias, outside its subquery", "SELECT c.$0 FROM orders WHERE id IN (SELECT id FROM customers c)", ""],
    ["a sibling, inside a plain subquery", "SELECT 1 FROM orders o, (SELECT o.$0) s", ""],
    ["a sibling, inside a lateral one", "SELECT 1 FROM orders o, LATERAL (SELECT o.$0) s", ORDERS],
    ["the second arm of a union", "SELECT amount FROM orders UNION ALL SELECT $0 FROM customers", "id, email"],
    ["a union, by its first arm", "SELECT u.$0 FROM ((SELECT email FROM customers) EXCEPT (SELECT ref FROM archive.orders)) u", "email"],
    ["another schema's table", "SELECT o.$0 FROM archive.orders o", "ref, total"],
    ["a schema-qualified qualifier", "SELECT archive.orders.$0 FROM public.orders, archive.orders", "ref, total"],
    ["names that two tables share", "SELECT $0 FROM orders o, customers c", "o.id, customer_id, amount, placed, c.id, email"],
    ["joins in parentheses", "SELECT c.$0 FROM (orders o JOIN customers c ON true)", "id, email"],
    ["a call that is not closed", "SELECT count(c.$0 FROM customers c", "id, email"],
    ["a subquery that is not closed", "SELECT 1 FROM orders WHERE id IN (SELECT c.$0 FROM customers c", "id, email"],
    ["another name that is half typed", "SELECT o., c.$0\nFROM orders o\nJOIN customers c ON o.\nWHERE", "id, email"],
    ["a word that is a keyword so far", "SELECT in$0 FROM customers", "id, email"],
    ["FROM inside an expression", "SELECT id IS DISTINCT FROM 1, extract(year FROM $0) FROM customers", "id, email"],
    ["the select list's names in ORDER BY", "SELECT count(*) AS n FROM customers ORDER BY $0", "n, id, email"],
    ["USING", "SELECT 1 FROM orders JOIN customers USING ($0)", "id"],
    ["a macro's operand", "SELECT ${text(c.$0)} FROM customers c", "id, email"],
    ["a blank line under the query", "SELECT 1 FROM customers WHERE\n\n$0", "id, email"],
  ];
  for (const [title, sql, expected] of COLUMNS) {
    it(`gives the columns for ${title}`, async () => assert.equal(await labels(query(sql), "column"), expected));
  }

  it("gives the row's columns in a condition", async () => {
    assert.equal(await labels(inRule("expect: amount > 0 AND $0"), "column"), ORDERS);
    assert.equal(await labels(inRule("expect: orders.$0")), ORDERS);
    assert.equal(await labels("dataset orders\n  where: $0", "column"), ORDERS);
    assert.equal(await labels("dataset d\n  file: d.csv\n  rule r\n    metric: sum($0)", "column"), "sku, qty");
  });

  it("gives nothing in strings, comments and numbers", async () => {
    for (const sql of [
      "SELECT 'a $0'",
      "SELECT 'a.$0",
      "SELECT 1 -- o.$0",
      "SELECT /* $0 */ 1",
      "SELECT 1$0",
      "SELECT 1.$0",
    ]) {
      assert.equal(await labels(query(`${sql} FROM orders o`)), "", sql);
    }
    assert.equal(await labels(query("SELECT /* a */ $0 FROM customers"), "column"), "id, email");
  });

  it("passes over a comment line inside the query", async () => {
    const text = `${inRule("failed_rows:", "  SELECT c.$0")}# it's FROM orders c\n      FROM customers c\n`;
    assert.equal(await labels(text), "id, email");
  });

  it("quotes the names that need it", async () => {
    const names = { order: '"order"', "col 1": '"col 1"', UserId: '"UserId"', größe: '"größe"' };
    for (const [label, spelt] of Object.entries(names)) {
      assert.equal(await accept(query("SELECT $0 FROM odd"), label), query(`SELECT ${spelt} FROM odd`));
      assert.equal(await accept(query('SELECT "c$0" FROM odd'), label), query(`SELECT ${spelt} FROM odd`));
    }
    assert.equal(
      await accept(inRule("expect.mysql: $0 IN (SELECT 1)").replace("orders", "odd"), "order"),
      inRule("expect.mysql: `order` IN (SELECT 1)").replace("orders", "odd"),
    );
  });

  it("gives tables, with their schema where it is needed", async () => {
    assert.equal(
      await labels(query("WITH w AS (SELECT 1) SELECT 1 FROM or$0")),
      "${tableName}, w, orders, customers, odd, orders, public, archive",
    );
    assert.equal(await labels(query("SELECT 1 FROM archive.$0")), "orders");
    assert.equal(
      await labels("dataset d\n  file: d.csv\n  rule r\n    failed_rows: FROM $0\ndataset e\n  file: e.csv\n"),
      "${tableName}, d, e",
    );
  });

  it("writes joins from foreign keys, in both directions", async () => {
    assert.equal(
      await labels(query("SELECT 1 FROM ${tableName} o JOIN customers c ON $0"), "join"),
      "c.id = o.customer_id",
    );
    assert.equal(
      await labels(query("SELECT 1 FROM customers JOIN orders ON $0"), "join"),
      "orders.customer_id = customers.id",
    );
    assert.equal(
      await labels(query("SELECT 1 FROM orders c LEFT JOIN $0"), "join"),
      "customers c2 ON c2.id = c.customer_id",
    );
    assert.equal(await labels(query("SELECT 1 FROM odd JOIN customers ON $0"), "join"), "");
  });

  it("gives the dialect's functions", async () => {
    assert.match(await labels(inRule("expect: $0"), "function"), /date_trunc/);
    assert.doesNotMatch(await labels(inRule("expect.sqlite: $0"), "function"), /date_trunc/);
    assert.equal(await accept(inRule("expect: low$0"), "lower"), inRule("expect: lower()"));
    assert.equal(await accept(inRule("expect: up$0(email)"), "lower"), inRule("expect: lower(email)"));
  });

  it("gives variables, over the bracket that the editor closed", async () => {
    assert.equal(await accept(query("SELECT 1 FROM ${t$0}"), "${tableName}"), query("SELECT 1 FROM ${tableName}"));
    assert.equal(await accept(inRule("expect: ds = '$[$0]'"), "$[yyyymmdd]"), inRule("expect: ds = '$[yyyymmdd]'"));
    assert.match(await labels(inRule("each: id", "expect: $$0")), /^\$\{column\}, \$\{tableName\}/);
    assert.match(await labels("template t(c: column, n: number)\n  expect: $0"), /^\$\{c\}, \$\{n\}/);
  });

  it("gives the keywords that can follow", async () => {
    assert.match(await labels(query("$0")), /^SELECT, WITH$/);
    assert.match(await labels(query("SELECT * $0"), "keyword"), /FROM/);
    assert.match(await labels(query("SELECT * FROM orders o $0")), /WHERE/);
    assert.equal(await labels(query("SELECT * FROM orders o$0")), "");
    assert.match(await labels(query("SELECT * FROM orders\nwh$0")), /WHERE/);
    assert.match(await labels(inRule("expect: amount $0")), /^AND, OR, IS NULL/);
    assert.equal(await labels(query("SELECT amount AS $0 FROM orders")), "");
  });
});
