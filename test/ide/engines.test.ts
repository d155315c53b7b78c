import assert from "node:assert/strict";
import { openEngine } from "../../server/src/engines/open";
import { functionsOf } from "../../server/src/language/sql/functions";
import { describeEngines } from "../support/engines";
import { TestProject } from "../support/project";
import { check } from "./checking";
import { inRule } from "./fixture";

// `«` and `»` go around the word that must be marked.
// prettier-ignore
const MISSPELT: [title: string, rules: string, meant: string][] = [
  ["a condition", inRule("expect: id > 0 AND «amuont» > 0"), "amount"],
  ["a filter", inRule("use: not_null(id)", "where: «plcaed» < ${date}"), "placed"],
  ["an aggregate", inRule("metric: sum(«amout»)", "fail: > 1"), "amount"],
  ["a dataset's filter, once", "dataset orders\n  where: «amout» > 0\n  rule a\n    expect: id > 0\n  rule b\n    expect: id > 1\n", "amount"],
  ["a dataset's table", "dataset «order»\n  rule a\n    expect: id > 0\n", "orders"],
  ["a dataset's key", "dataset orders\n  key: id, «custmer_id»\n", "customer_id"],
  ["a template's argument", inRule("use: references(customer_id, customers, «idd»)"), "id"],
  ["a column of each", inRule("each: id, «amout»", "expect: ${column} > 0"), "amount"],
  ["a query, after variables, comments and wide characters", `dataset orders\n  partition: placed\n  rule r\n    failed_rows:\n      SELECT '😀é' -- emial\n      FROM \${tableName} o\n      JOIN customers c ON c.id = o.customer_id\n      WHERE o.placed < \${date} AND c.«emial» = '$[yyyy]'\n`, "email"],
  ["a name that is right in another scope", inRule("failed_rows: SELECT email AS amout FROM customers WHERE id IN (SELECT o.«amout» FROM orders o)"), "amount"],
  ["a subquery's own name", inRule("failed_rows: SELECT s.«totl» FROM (SELECT sum(amount) AS total FROM orders) s"), "total"],
  ["a table in a query", inRule("failed_rows: SELECT 1 FROM ${tableName} o JOIN «custmers» c ON c.id = o.id"), "customers"],
  ["an alias", inRule("failed_rows: SELECT «cus».id FROM customers cust"), "cust"],
  ["the count of tested rows", inRule("failed_rows: SELECT 1", "tested_rows: SELECT count(«emal») FROM customers"), "email"],
];

const VALID = [
  "SELECT amount AS a, count(*) n FROM orders GROUP BY amount ORDER BY a, n DESC LIMIT 3",
  "WITH big(n) AS (SELECT id FROM ${tableName} WHERE amount > 1) SELECT n FROM big UNION SELECT id FROM customers ORDER BY n",
  "SELECT o.*, email FROM orders o LEFT JOIN customers USING (id) WHERE NOT EXISTS (SELECT 1 FROM customers c WHERE c.id = customer_id)",
  "SELECT CASE WHEN amount BETWEEN 1 AND 2 THEN 'x' END kind, CAST(id AS decimal(9, 2)) FROM orders WHERE placed < current_date",
  "SELECT sum(amount) OVER (PARTITION BY customer_id ORDER BY placed ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW) FROM orders",
  "SELECT rank() OVER (w ORDER BY id) FROM orders WINDOW w AS (PARTITION BY customer_id)",
  "SELECT ';' AS x FROM orders; -- note",
];
const VALID_ON = {
  sqlite: [
    "SELECT name FROM sqlite_master, json_each('[]') WHERE value = 1",
    'SELECT rowid FROM customers WHERE email = "paid"',
  ],
  duckdb: [
    "SELECT * EXCLUDE (id), list_filter([1], lambda x: x > id), {a: 1}.a FROM orders QUALIFY row_number() OVER () = 1",
    "FROM orders WHERE placed > current_date - INTERVAL 1 DAY",
  ],
  postgres: [
    "SELECT extract(dow FROM placed), amount::text, orders, ctid FROM orders WHERE now() AT TIME ZONE 'UTC' > placed + interval '1 day'",
    "SELECT relname FROM pg_class, generate_series(1, 2) g, information_schema.tables",
  ],
  mysql: [
    "SELECT timestampdiff(DAY, placed, now()), convert(id, CHAR), @v FROM orders WHERE placed > curdate() - INTERVAL 1 DAY",
    "SELECT 1 FROM dual",
  ],
  trino: [
    "SELECT filter(ARRAY[1], x -> x > id), u.n FROM orders CROSS JOIN UNNEST(ARRAY[1]) AS u(n) WHERE placed > DATE '2026-01-01'",
    "SELECT name FROM tpch.tiny.nation",
  ],
};

describeEngines("checking SQL", (database) => {
  let folder: TestProject;
  before(async () => {
    await database.createTable("orders", {
      columns: { id: "integer", customer_id: "integer", amount: "decimal(9,2)", placed: "date" },
    });
    await database.createTable("customers", { columns: { id: "integer", email: "text" } });
    folder = new TestProject({ "project.dqrule": database.connection() });
    await check(folder, "dataset orders\n");
  });
  const marks = async (rules: string, options = {}) => {
    const found = await check(folder, rules.replace(/[«»]/g, ""), options);
    const places = found.map(({ location: { start, end } }) => [start, end]);
    assert.deepEqual(places, [[rules.indexOf("«"), rules.indexOf("»") - 1]], JSON.stringify(found));
    return found[0];
  };

  for (const [title, rules, meant] of MISSPELT) {
    it(`finds a misspelling in ${title}, with the engine and without`, async () => {
      for (const offline of [false, true]) {
        const { message, fixes } = await marks(rules, { offline });
        assert.ok(message.endsWith(`Did you mean ${meant}?`), message);
        assert.equal(fixes?.[0].edits[0].text, meant);
      }
    });
  }

  it("lets a query's rule be about a column that only the query gives", async () => {
    assert.deepEqual(await check(folder, inRule("failed_rows: SELECT amount AS due FROM orders", "column: due")), []);
  });

  it("flags no valid SQL, with the engine or without", async () => {
    const rules = [...VALID, ...VALID_ON[database.dialect]].map(
      (sql, index) => `  rule r${index}\n    failed_rows: ${sql}\n`,
    );
    for (const offline of [false, true])
      assert.deepEqual(await check(folder, `dataset orders\n${rules.join("")}`, { offline }), []);
  });

  it("places syntax errors, unknown functions and ambiguous names", async () => {
    assert.equal((await marks(inRule("failed_rows: SELECT id FROM orders WHERE id = 1 «id» > 2"))).code, "sql-syntax");
    assert.match((await marks(inRule("expect: id > 0 «AND»"))).message, /not complete/);
    assert.equal((await marks(inRule("expect: «coalesse»(id, 1) > 0"))).fixes?.[0].edits[0].text, "coalesce");
    const { fixes } = await marks(
      inRule("failed_rows: SELECT email FROM orders o JOIN customers c ON c.id = o.customer_id WHERE «id» > 0"),
    );
    assert.deepEqual(
      fixes?.map(({ edits }) => edits[0].text),
      ["o.id", "c.id"],
    );
  });

  it("marks a fault in a template on its word, and on the rule that meets it", async () => {
    const found = await check(folder, `${inRule("use: t(id)")}template t(c: column)\n  expect: \${c} > amout\n`);
    assert.deepEqual(
      found.map(({ word }) => word),
      ["t", "amout"],
    );
    assert.match(found[0].message, /^In the template t: orders has no column "amout"/);
  });

  it("marks every unknown name of a statement at once, a refused setting, and a column that one side of a match lacks", async () => {
    const words = async (rules: string) => (await check(folder, rules)).map(({ word }) => word);
    assert.deepEqual(await words(inRule("expect: amout > 0 AND plcaed IS NULL")), ["amout", "plcaed"]);
    assert.deepEqual(await words(inRule("expect: id > 0", "set: no_such_setting=1")), ["no_such_setting=1"]);
    assert.deepEqual(
      await words(
        "dataset customers\ndataset orders\n  key: id\n  rule r\n    match: customers\n    columns: amount\n",
      ),
      ["amount"],
    );
  });

  if (database.dialect === "postgres" || database.dialect === "mysql") {
    it("spells a table in the case that the engine needs", async () => {
      await database.createTable("Supplier", { columns: { id: "integer" } });
      const [written, meant] = database.dialect === "postgres" ? ["Supplier", '"Supplier"'] : ["supplier", "Supplier"];
      const { fixes } = await marks(inRule(`failed_rows: SELECT 1 FROM «${written}» s`));
      assert.equal(fixes?.[0].edits[0].text, meant);
    });
  }

  it("wants one number of a metric", async () => {
    assert.match(
      (await marks(inRule("metric: «SELECT min(id), max(id) FROM customers»", "fail: > 1"))).message,
      /2 columns/,
    );
    assert.deepEqual(await check(folder, inRule("metric: count(CASE WHEN id < 0 THEN 1 END)", "fail: > 1")), []);
  });

  it("runs nothing", async () => {
    const endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n";
    assert.deepEqual(await check(folder, inRule(`metric: ${endless}`, "fail: > 1")), []);
  });

  it("offers only functions that the engine has", async () => {
    const samples: Record<string, string> = {
      condition: "id > 0",
      fraction: "0.5",
      time: "placed",
      unit: "'day'",
      format: "'%Y'",
      path: "'$.a'",
    };
    const sampleOf = (name: string) =>
      samples[name] ??
      (/^(text|part|pattern|separator|replacement)$/.test(name) ? "'1'" : /^(number|value)$/.test(name) ? "id" : "1");
    const engine = await openEngine(database.spec, { isolate: false });
    const refused: string[] = [];
    for (const { name, parameters, help } of functionsOf(database.dialect)) {
      const call = `${name}(${parameters.map((each) => sampleOf(each.replace("other_", ""))).join(", ")})`;
      await engine
        .describe(`SELECT ${call}${help.startsWith("With OVER") ? " OVER (ORDER BY id)" : ""} FROM orders`)
        .catch((error) => refused.push(`${call}: ${error.message}`));
    }
    await engine.close();
    assert.deepEqual(refused, []);
  });
});
