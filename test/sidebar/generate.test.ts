import assert from "node:assert/strict";
import { findRule } from "../../server/src/run/selection";
import { historyOf } from "../history/support";
import { describeEngines } from "../support/engines";
import { dedent, TestProject } from "../support/project";
import { SHOP, useSidebars } from "./support";

describe("generating a template from a rule", () => {
  const start = useSidebars();
  const generate = async (rules: string, rule: string) => {
    const sidebar = await start(TestProject.onSqlite(SHOP, { "rules.dqrule": rules }));
    const series = async () => {
      const history = historyOf(sidebar.project);
      return (await history.seriesOf(findRule(history.project, rule))).filing.series;
    };
    const before = await series();
    await sidebar.submit("generate", { rule, name: "made" });
    return {
      template: sidebar.read("templates/made.dqrule"),
      rules: sidebar.read("rules.dqrule"),
      keepsSeries: (await series()) === before,
    };
  };

  it("makes parameters of its tables and columns, and leaves the rule its own settings", async () => {
    const { template, rules } = await generate(
      `
      dataset orders
        rule known
          description: Each order has a customer.
          failed_rows:
            SELECT o.* FROM orders o -- amount
            LEFT JOIN customers ON customers.id = o.customer_id
            WHERE customers.id IS NULL AND o.day <> 'amount'
          owner: sales
          warn: > 0
      `,
      "orders.known",
    );
    assert.equal(
      template,
      dedent(`
        template made(customer_id: column, day: column, customers: table, id: column)
          description: Each order has a customer.
          failed_rows:
            SELECT o.* FROM \${tableName} o -- amount
            LEFT JOIN \${customers} customers ON customers.\${id} = o.\${customer_id}
            WHERE customers.\${id} IS NULL AND o.\${day} <> 'amount'
          warn: > 0
      `),
    );
    assert.equal(
      rules,
      "dataset orders\n  rule known\n    description: Each order has a customer.\n    use: made(customer_id, day, customers, id)\n    owner: sales\n",
    );
  });

  it("wraps a rule that uses a template, and passes on the column of each", async () => {
    const { template, rules } = await generate(
      "dataset orders\n  rule r\n    each: id, amount\n    use: in_range(${column}, min = 0)\n",
      "orders.r.id",
    );
    assert.equal(template, "template made(column: column)\n  use: in_range(${column}, min = 0)\n");
    assert.match(rules, /each: id, amount\n {4}use: made\(\$\{column\}\)\n$/);
  });

  it("keeps the history of a rule that is judged against it", async () => {
    const rule =
      'dataset orders\n  rule r\n    metric: SELECT sum(AMOUNT * "Unit Price" + "id") FROM orders\n    verify: day_1\n    fail: > 5%\n';
    const { template, keepsSeries } = await generate(rule, "orders.r");
    assert.match(template, /metric: SELECT sum\(\$\{amount\} \* \$\{unit_price\} \+ "id"\) FROM \$\{orders\}\n/);
    assert.ok(keepsSeries);
  });

  it("says why it cannot, for an invalid rule or a table that is not there", async () => {
    const sidebar = await start(
      TestProject.onSqlite(SHOP, {
        "r.dqrule": "dataset orders\n  rule a\n    metric: 1\ndataset gone\n  rule b\n    expect: x > 0\n",
      }),
    );
    await assert.rejects(sidebar.form("generate", { rule: "orders.a" }), /must be valid first/);
    await assert.rejects(sidebar.form("generate", { rule: "gone.b" }), /There is no table gone/);
  });
});

/** With the count of failed rows, or the value, worked out by hand from the tables below. */
const RULES: [settings: string, ofDay: string, ofAll: string][] = [
  ["expect: amount > 0 AND sales.id > 0", "1", "2"],
  ["forbid: year > 2020 AND ${year(date)} > 0", "2", "2"],
  ["expect: ${column} > 1\n    column: id", "0", "1"],
  ["metric: sum(amount * year)", "58639", "48544"],
  ["metric: SELECT count(*) FROM sales WHERE amount < 0", "2", "2"],
  [
    "failed_rows: SELECT s.id, s.amount AS year FROM ${tableName} s WHERE s.buyer NOT IN (SELECT id FROM buyers)",
    "1",
    "1",
  ],
  [
    "failed_rows: WITH buyers AS (SELECT buyer AS id, amount FROM sales) SELECT * FROM buyers WHERE amount < 0 AND id > 0",
    "2",
    "2",
  ],
  [
    "failed_rows: SELECT sales.* FROM sales JOIN buyers USING (id)\n    tested_rows: SELECT count(*) FROM sales",
    "2",
    "2",
  ],
  ["use: references(buyer, buyers, id)", "1", "1"],
  ["outliers: amount, year", "0", "0"],
];

describeEngines("a generated template gives the result of its rule", (database) => {
  const start = useSidebars();

  before(async () => {
    await database.createTable("sales", {
      columns: { id: "integer", buyer: "integer", amount: "integer", year: "integer", date: "date" },
      rows: [
        [1, 1, -5, 2019, "2026-03-01"],
        [2, 9, -1, 2021, "2026-03-02"],
        [3, 2, 30, 2022, "2026-03-02"],
      ],
    });
    await database.createTable("buyers", { columns: { id: "integer" }, rows: [[1], [2]] });
  });

  for (const scope of ["  partition: date\n  date: latest\n", ""]) {
    it(`for predicates, queries, subqueries and templates, ${scope ? "with" : "without"} a partition`, async () => {
      const year = database.dialect === "sqlite" ? "strftime('%Y', date) + 0" : "extract(year FROM date)";
      const blocks = RULES.map(
        ([settings], index) => `  rule r${index}\n    ${settings.replace("${year(date)}", year)}\n    fail: != 12345\n`,
      );
      const rules = `dataset sales\n${scope}${blocks.join("")}`;
      const project = new TestProject({ "project.dqrule": database.connection(), "rules.dqrule": rules });
      const results = async () =>
        (await project.run({ record: false, sampleRows: 9 })).results.map(({ id, outcome, value, tested, sample }) => ({
          id,
          outcome,
          value,
          tested,
          rows: sample?.rows.toSorted(),
        }));
      const before = await results();
      assert.deepEqual(
        before.map(({ value }) => value),
        RULES.map(([, ofDay, ofAll]) => (scope ? ofDay : ofAll)),
      );

      const sidebar = await start(project);
      for (const index of RULES.keys()) await sidebar.submit("generate", { rule: `sales.r${index}` });
      assert.equal(sidebar.read("rules.dqrule").match(/use: r\d\(/g)!.length, RULES.length);
      assert.deepEqual(await results(), before);
    });
  }
});
