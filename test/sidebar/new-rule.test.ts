import assert from "node:assert/strict";
import { BatchTargetsRequest } from "../../server/src/protocol/templates";
import { describeEngines } from "../support/engines";
import { dedent, TestProject } from "../support/project";
import { SHOP, type Sidebar, useSidebars } from "./support";

const ORDERS = "dataset orders\n  partition: day\n  date: latest\n";
const CONNECTION = "connection db\n  type: sqlite\n  path: db.sqlite\n";
const ORPHANS =
  "SELECT o.*\nFROM orders o LEFT JOIN customers c ON c.id = o.customer_id\nWHERE c.id IS NULL AND o.amount < 100";

async function failures(sidebar: Sidebar) {
  return Object.fromEntries(
    (await sidebar.project.run()).results.map(({ id, failed, message }) => [id, failed ?? message]),
  );
}

describe("New rule", () => {
  const start = useSidebars();
  const shop = (files: Record<string, string> = {}) =>
    start(TestProject.onSqlite(SHOP, { "rules/orders.dqrule": ORDERS, ...files }));

  it("adds a predefined rule to the table's dataset, ready to run", async () => {
    const sidebar = await shop();
    const values = {
      table: "orders",
      column: '"Unit Price"',
      template: "in_range",
      "argument.max": "3",
      library: "sales/prices",
      save: "true",
    };
    const { change } = await sidebar.submit("rule", values);
    const rule =
      '\n  rule Unit_Price_in_range\n    use: in_range("Unit Price", max = 3)\n    library: sales/prices\n    save_failed_rows: true\n';
    assert.equal(sidebar.read("rules/orders.dqrule"), ORDERS + rule);
    assert.deepEqual(change.shown!.range.start, { line: 4, character: 2 });
    assert.deepEqual(await failures(sidebar), { "orders.Unit_Price_in_range": 1 });
  });

  it("refuses a library that a comment would cut short", async () => {
    const sidebar = await shop();
    const values = { table: "orders", column: "id" };
    const errorsFor = async (library: string) => (await sidebar.form("rule", { ...values, library })).errors;
    assert.match(String(await errorsFor("team #1")), /begins a comment/);
    assert.deepEqual(await errorsFor("C#/team"), []);
  });

  it("is not swallowed by a setting that ends the dataset", async () => {
    const sidebar = await shop({
      "rules/orders.dqrule": "dataset orders\n    rule a\n      expect: id > 0\n  description: Last.",
    });
    await sidebar.submit("rule", { table: "orders", column: "id" });
    assert.deepEqual(await failures(sidebar), { "orders.a": 0, "orders.id_not_null": 0 });
  });

  it("makes a dataset for a table that has none, or only a filtered one, and keeps text as text", async () => {
    const sidebar = await shop({ "adults.dqrule": "dataset customers\n  where: age > 17\n" });
    await sidebar.submit("rule", {
      table: "customers",
      column: "zip",
      template: "accepted_values",
      "argument.values": "007, it's, 'a, b'",
      name: "zip",
    });
    assert.equal(
      sidebar.read("rules/customers.dqrule"),
      "dataset customers_2\n  table: customers\n\n  rule zip\n    use: accepted_values(zip, ['007', 'it''s', 'a, b'])\n",
    );
    assert.deepEqual(await failures(sidebar), { "customers_2.zip": 1 });
  });

  it("links a custom query to the objects that it names, and keeps it out of a partition that it ignores", async () => {
    const sidebar = await shop();
    const values = {
      kind: "custom",
      sql: ORPHANS,
      tested: "SELECT count(*) FROM orders",
      name: "orphans",
      description: "Two\nlines",
    };
    const tables = (await sidebar.field("rule", values, "table"))!;
    assert.deepEqual(
      tables.choices!.map(({ value, group }) => `${value} ${group?.[0] ?? ""}`),
      [" ", "orders N", "customers N", "paid O"],
    );
    await sidebar.submit("rule", { ...values, column: "customer_id" });
    const rule = dedent(`
      rule orphans
        description: Two lines
        table: orders
        column: customer_id
        failed_rows:
          SELECT o.*
          FROM orders o LEFT JOIN customers c ON c.id = o.customer_id
          WHERE c.id IS NULL AND o.amount < 100
        tested_rows: SELECT count(*) FROM orders
    `);
    assert.equal(sidebar.read("rules/orders.dqrule"), `${ORDERS}\n${rule}`);
    assert.deepEqual(await failures(sidebar), { orphans: 2 });
  });

  it("offers custom SQL only where custom_rules allows, and writes it there", async () => {
    const sidebar = await shop({ "project.dqrule": `${CONNECTION}  custom_rules: nowhere\n` });
    const values = { kind: "custom", measure: "expect", sql: "amount > 0", table: "orders", name: "positive" };
    assert.deepEqual(
      (await sidebar.field("rule", values, "kind"))!.choices!.map(({ value }) => value),
      ["predefined"],
    );
    await sidebar.write({ "project.dqrule": `${CONNECTION}  custom_rules: stewards/**\n` });
    assert.match(
      (await sidebar.form("rule", { ...values, file: "rules/mine.dqrule" })).errors[0]!,
      /custom_rules does not let rules\/mine.dqrule/,
    );
    await sidebar.submit("rule", values);
    assert.equal(
      sidebar.read("stewards/orders.dqrule"),
      "rule positive\n  table: orders\n  column: amount\n  expect: amount > 0\n",
    );
  });

  it("works on a data file, and says what is wrong before anything is written", async () => {
    const sidebar = await start(new TestProject({ "a.csv": "n\n1\n5\n", "a.dqrule": "dataset a\n  file: a.csv\n" }));
    const values = { table: "a", template: "max", column: "n" };
    assert.match((await sidebar.form("rule", values)).errors[0]!, /needs "warn" or "fail"/);
    assert.deepEqual((await sidebar.form("rule")).missing, ["Table", "Column"]);
    await sidebar.submit("rule", { ...values, fail: "> 4" });
    assert.equal((await sidebar.project.run()).results[0]!.outcome, "fail");
  });

  it("does not let another rule's fault stand in the way", async () => {
    const sidebar = await shop({ "rules/orders.dqrule": "dataset orders\n  rule old\n    expect: amout > 0\n" });
    const { errors, warnings } = await sidebar.form("rule", { table: "orders", column: "id" });
    assert.deepEqual([errors, warnings], [[], []]);
  });

  it("says that a source which is down has not checked the rule, and writes it", async () => {
    const sidebar = await start(new TestProject({ "project.dqrule": CONNECTION }));
    const values = { kind: "custom", sql: "SELECT * FROM orders", name: "any" };
    const { errors, warnings } = await sidebar.form("rule", values);
    assert.deepEqual([errors, warnings.length], [[], 1]);
    assert.match(warnings[0]!, /^The source could not check this\. .*db\.sqlite/);
    await sidebar.submit("rule", values);
    assert.match(sidebar.read("rules/any.dqrule"), /^rule any/);
  });

  it("never writes into a file that it could not read", async () => {
    const project = await TestProject.onSqlite(SHOP);
    const sidebar = await start(project.write({ "old.dqrule": Buffer.from("# caf\xe9\n", "latin1") }));
    await assert.rejects(sidebar.submit("rule", { table: "orders", column: "id", file: "old.dqrule" }), /not UTF-8/);
  });
});

describeEngines("a form's rule, judged by the engine", (database) => {
  const start = useSidebars();
  before(() => database.createTable("sales", { columns: { amount: "integer", code: "varchar(9)" }, rows: [[1, "a"]] }));

  it("is refused for an unknown column or function, or a broken pattern", async () => {
    const sidebar = await start(new TestProject({ "project.dqrule": database.connection("db") }));
    const before = sidebar.files();
    const custom = (sql: string) => ({ kind: "custom", measure: "expect", table: "sales", sql });
    const pattern = (text: string) => ({
      table: "sales",
      template: "matches",
      column: "code",
      "argument.pattern": text,
    });
    await assert.rejects(sidebar.submit("rule", custom("amout > 0")), /amout/);
    await assert.rejects(sidebar.submit("rule", custom("no_such(amount) > 0")), /no_such/);
    await assert.rejects(sidebar.submit("rule", pattern("([a-z")), /pattern|regular expression/);
    assert.deepEqual(sidebar.files(), before);
    for (const values of [custom("amount > 0"), pattern("[a-z]")]) {
      const { errors, warnings } = await sidebar.form("rule", values);
      assert.deepEqual([errors, warnings], [[], []]);
    }
  });
});

describe("batch create", () => {
  const start = useSidebars();
  const files = {
    "rules/orders.dqrule": "dataset orders\n  rule positive\n    use: positive(id)\n",
    "f.csv": "n,t\n-1,a\n",
    "f.dqrule": "dataset f\n  file: f.csv\n",
  };
  const targets = async ({ connection, root }: Sidebar, name: string) =>
    (await connection.sendRequest(BatchTargetsRequest, { root, name })).targets;

  it("offers only the columns whose type fits, and makes a rule for each one chosen", async () => {
    const sidebar = await start(TestProject.onSqlite(SHOP, files));
    const offered = await targets(sidebar, "positive");
    assert.deepEqual(
      offered.map(({ label }) => label),
      [
        ...["customers.id", "customers.age", "orders.id", "orders.customer_id", "orders.amount", 'orders."Unit Price"'],
        ...["paid.id", "paid.amount", "f.n"],
      ],
    );
    assert.match(offered[2]!.detail, /has this rule already/);
    await sidebar.submit("batch", {
      template: "positive",
      targets: JSON.stringify([1, 4, 5, 8].map((index) => offered[index]!.key)),
    });
    assert.deepEqual(await failures(sidebar), {
      "f.positive.n": 1,
      "customers.positive.age": 1,
      "orders.positive": 0,
      "orders.positive_2.amount": 2,
      "orders.positive_2.Unit Price": 1,
    });
  });

  it("says why not when bounds are missing, or a table lacks an argument's column", async () => {
    const sidebar = await start(TestProject.onSqlite(SHOP, files));
    const errorsOf = async (template: string, labels: string[], values = {}) => {
      const keys = (await targets(sidebar, template)).flatMap(({ label, key }) => (labels.includes(label) ? key : []));
      return (await sidebar.form("batch", { template, targets: JSON.stringify(keys), ...values })).errors.join("\n");
    };
    assert.match(await errorsOf("in_range", ["orders.amount", "f.n"]), /^f: .*Give min, max or both/m);
    assert.equal(await errorsOf("in_range", ["orders.amount", "f.n"], { "argument.min": "0" }), "");
    const other = { "argument.other": "amount" };
    assert.match(
      await errorsOf("at_most", ["orders.id", "customers.id"], other),
      /^customers: .*no column "amount".*$/,
    );
  });

  it("offers tables for a template that takes no column, and asks once for the threshold", async () => {
    const sidebar = await start(TestProject.onSqlite(SHOP));
    const offered = await targets(sidebar, "row_count");
    await sidebar.submit("batch", {
      template: "row_count",
      targets: JSON.stringify(offered.map(({ key }) => key)),
      fail: "< 3",
    });
    const { results } = await sidebar.project.run();
    assert.deepEqual(
      results.map(({ id, outcome }) => `${id} ${outcome}`),
      ["customers.row_count fail", "orders.row_count pass", "paid.row_count fail"],
    );
  });
});
