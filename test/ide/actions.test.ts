import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { fixesFor, nullFixes } from "../../server/src/ide/actions/fixes";
import { linksFor } from "../../server/src/ide/actions/link";
import { carryOver } from "../../server/src/ide/diagnostics/merge";
import { parsedObjects } from "../../server/src/language/sql/objects";
import { pathAt } from "../../server/src/language/syntax/tree";
import { TestProject } from "../support/project";
import { check } from "./checking";
import { applied, fixture, inRule } from "./fixture";

describe("quick fixes", () => {
  const daily = (...lines: string[]) => inRule(...lines).replace("\n", "\n  partition: placed\n");
  // prettier-ignore
  const CASES: [title: string, before: string, after: string][] = [
    ["a misspelt key", inRule("expct: id > 0"), inRule("expect: id > 0")],
    ["a misspelt block", "datset orders\n", "dataset orders\n"],
    ["a misspelt template", inRule("use: not_nul(id)"), inRule("use: not_null(id)")],
    ["a misspelt connection", "dataset orders\n  connection: shpo\n", "dataset orders\n  connection: shop\n"],
    ["the check of a method", inRule("metric: count(*)", "check: numeric", "verify: day_1", "fail: > 5%"), inRule("metric: count(*)", "check: fluctuation", "verify: day_1", "fail: > 5%")],
    ["a missing method", inRule("metric: count(*)", "check: fluctuation", "fail: > 5%"), inRule("metric: count(*)", "check: fluctuation", "verify: day_1", "fail: > 5%")],
    ["a threshold's form", inRule("metric: count(*)", "verify: day_1", "fail: > 5"), inRule("metric: count(*)", "verify: day_1", "fail: > 5%")],
    ["a threshold with no operator", inRule("expect: true", "fail: 5"), inRule("expect: true", "fail: > 5")],
    ["a missing threshold", inRule("metric: count(*)"), inRule("metric: count(*)", "fail: > 100")],
    ["a share of nothing", inRule("failed_rows: SELECT 1", "fail: > 1%"), inRule("failed_rows: SELECT 1", "tested_rows: SELECT count(*) FROM ${tableName}", "fail: > 1%")],
    ["a value that nulls does not take", inRule("expect: true", "nulls: ignore # why"), inRule("expect: true", "nulls: warn # why")],
    ["an empty value", inRule("expect: true", "blocking:"), inRule("expect: true", "blocking: true")],
    ["an unfinished day", daily("metric: count(*)", "verify: day_1", "fail: > 5%"), daily("metric: count(*)", "verify: day_1", "fail: > 5%").replace("placed\n", "placed\n  date: yesterday\n")],
    ["a query that ignores the partition", daily("failed_rows: SELECT 1 FROM archive.orders, public.orders o"), daily("failed_rows: SELECT 1 FROM archive.orders, ${tableName} o")],
    ["a repeated key", inRule("expect: true", "owner: a", "owner: b", "title: t"), inRule("expect: true", "owner: a", "title: t")],
    ["a key that means nothing here", inRule("expect: true", "direction: up", "title: t"), inRule("expect: true", "title: t")],
    ["a warning that can never be the outcome", inRule("expect: true", "warn: > 5", "fail: > 1"), inRule("expect: true", "fail: > 1")],
    ["a setting inside a value", inRule("expect: true", "  warn: > 0", "fail: > 5"), inRule("expect: true", "warn: > 0", "fail: > 5")],
    ["SQL in quotes", inRule("expect: 'email <> '''''"), inRule("expect: email <> ''")],
    ["a query as a condition", inRule("forbid: SELECT 1"), inRule("failed_rows: SELECT 1")],
    ["an age with no unit", inRule("age: placed", "fail: > 24 # late"), inRule("age: placed", "fail: > 24h # late")],
    ["a template's age with no unit", inRule("use: freshness(placed)", "fail: outside 1..2"), inRule("use: freshness(placed)", "fail: outside 1h..2h")],
    ["a drop, in its direction", inRule("metric: count(*)", "verify: avg_7d", "fail: < 50%"), inRule("metric: count(*)", "verify: avg_7d", "fail: > 50%", "direction: down")],
    ["a drop to a share", inRule("metric: count(*)", "verify: day_1", "direction: both", "fail: <= 80%"), inRule("metric: count(*)", "verify: day_1", "direction: down", "fail: >= 20%")],
    ["a drop by a negative amount", inRule("metric: count(*)", "verify: variance_7d", "warn: < -3"), inRule("metric: count(*)", "verify: variance_7d", "warn: > 3", "direction: down")],
    ["a rule inside a rule", inRule("expect: true", "rule s", "  failed_rows:", "    SELECT 1"), `${inRule("expect: true")}  rule s\n    failed_rows:\n      SELECT 1\n`],
    ["a rule inside a query", inRule("failed_rows:", "  SELECT 1", "  rule s", "    expect: true"), `${inRule("failed_rows:", "  SELECT 1")}  rule s\n    expect: true\n`],
    ["a dataset inside a rule", inRule("expect: true", "dataset customers", "  key: id"), `${inRule("expect: true")}dataset customers\n  key: id\n`],
    ["match with no key", `${inRule("match: customers")}dataset customers\n`, `${inRule("match: customers").replace("\n", "\n  key: id\n")}dataset customers\n`],
  ];
  for (const [title, before, after] of CASES) {
    it(`mends ${title}`, () => {
      const { context } = fixture(before);
      const [diagnostic] = context.project.diagnosticsOf("a.dqrule");
      assert.equal(applied(context, fixesFor(context, diagnostic)[0].edits), after);
      assert.deepEqual(fixture(after).context.project.diagnosticsOf("a.dqrule"), []);
    });
  }

  it("moves a literal password to the environment", () => {
    const block = (password: string) =>
      `connection shop\n  type: postgres\n  url: postgres://me:${password}@localhost/shop\n`;
    const { context } = fixture("", { "project.dqrule": `$0${block("secret")}` });
    const [fix] = fixesFor(context, context.project.diagnosticsOf("project.dqrule")[0]);
    assert.equal(applied(context, fix.edits, "project.dqrule"), block("${env:SHOP_PASSWORD}"));
  });

  it("offers to say what NULL means, where a rule has not", () => {
    const offered = (text: string) => {
      const { context, offset } = fixture(text);
      return nullFixes(context, pathAt(context.tree, offset)).map(({ edits }) => applied(context, edits));
    };
    assert.deepEqual(offered(inRule("expect: $0id > 0")), [
      inRule("expect: id > 0", "nulls: pass"),
      inRule("expect: id > 0", "nulls: fail"),
    ]);
    assert.deepEqual(offered(inRule("expect: $0id > 0", "nulls: warn")), []);
  });

  it("moves an engine's diagnostics with the text, and drops those that an edit touches", () => {
    const at = (start: number) => ({
      location: { file: "f", start, end: start + 2 },
      severity: "error" as const,
      code: "",
      message: "",
    });
    const moved = carryOver([at(0), at(3), at(6)], "aa bb cc", "aa bXYb cc");
    assert.deepEqual(
      moved.map(({ location }) => location.start),
      [0, 8],
    );
  });
});

describe("quick fixes on files", () => {
  const folder = new TestProject({ "data/o.csv": "id\n1\n", "people.csv": "id\n1\n" });
  const rules = (line: string) =>
    `dataset people\n  file: people.csv\ndataset o\n  file: data/o.csv\n  rule r\n    ${line}\n`;
  const JOINED = rules("failed_rows: SELECT 1 FROM o JOIN people p ON p.id = o.id");
  for (const [title, right, word, wrong] of [
    ["a dataset in a query", JOINED, "JOIN people", "JOIN peple"],
    ["a dataset as an argument", rules("use: references(id, people, id)"), "id, people", "id, peple"],
    ["a file", JOINED, "o.csv", "o.cvs"],
    ["a folder on the way to a file", JOINED, "data/", "dta/"],
  ]) {
    it(`mend ${title}`, async () => {
      const text = right.replace(word, wrong);
      const found = await check(folder, text);
      const { context } = fixture(text);
      const entriesIn = (path: string) => readdirSync(folder.path(path));
      const [fix] = fixesFor({ ...context, knowledge: { ...context.knowledge, entriesIn } }, found[0]);
      assert.equal(applied(context, fix.edits), right);
    });
  }
});

describe("suggested objects", () => {
  const SQL = "SELECT o.id FROM ${tableName} t, archive.orders o JOIN customers c ON c.id = o.ref WHERE email IS NULL";
  const spelt = (found: Awaited<ReturnType<typeof parsedObjects>> | undefined) =>
    found &&
    [
      ...new Set([
        ...found.tables.map((parts) => parts.join(".")),
        ...found.columns.map(({ table, name }) => `${table ?? "?"}:${name}`),
      ]),
    ].sort();
  const EXPECTED = ["?:email", "archive.orders", "customers", "customers:id", "orders:id", "orders:ref"];

  for (const dialect of ["sqlite", "duckdb", "postgres", "mysql", "trino"] as const) {
    it(`are parsed from a whole ${dialect} query`, async () =>
      assert.deepEqual(spelt(await parsedObjects(SQL, dialect)), EXPECTED));
  }

  for (const dialect of ["postgres", "mysql", "trino"] as const) {
    it(`leave out a ${dialect} query's own tables, and tell the columns that it filters on`, async () => {
      const sql =
        "WITH odd AS (SELECT a FROM t WHERE b IN (SELECT c FROM u)) SELECT d FROM odd GROUP BY d HAVING max(e) > 1";
      const found = await parsedObjects(sql, dialect);
      assert.deepEqual(
        [found?.tables.flat().sort(), found?.filtered],
        [
          ["t", "u"],
          ["b", "e"],
        ],
      );
    });
  }

  const links = async (text: string, search = "") => {
    const { context, offset } = fixture(text);
    const found = await linksFor(context, pathAt(context.tree, offset), search);
    return {
      suggested: found.filter((each) => each.isSuggested).map(({ label }) => label),
      after: (label: string) => applied(context, found.find((each) => each.label === label)!.edits),
    };
  };

  it("link a rule that stands alone, to them or to anything in its source", async () => {
    const query =
      "  failed_rows: WITH odd AS (SELECT id FROM customers WHERE email = '') SELECT nope FROM odd, missing\n";
    const { suggested, after } = await links(`rule r$0\n${query}`);
    assert.deepEqual(suggested, ["customers", "customers.email", "customers.id"]);
    assert.equal(after("customers.email"), `rule r\n  table: customers\n  column: email\n${query}`);
    assert.equal(after("archive.orders"), `rule r\n  table: archive.orders\n${query}`);
    assert.equal(after("odd.col 1"), `rule r\n  table: odd\n  column: "col 1"\n${query}`);
  });

  it("are found in a query that is not finished", async () => {
    const sql = "SELECT c.id FROM customers c WHERE email = '' AND (";
    assert.equal(await parsedObjects(sql, "postgres"), undefined);
    const { suggested } = await links(`rule r$0\n  failed_rows: ${sql}\n`);
    assert.deepEqual(suggested, ["customers", "customers.email", "customers.id"]);
  });

  it("link a dataset's rule to a column of its own table", async () => {
    const { suggested, after } = await links(inRule("expect: $0amount > (SELECT min(email) FROM customers)"));
    assert.deepEqual(suggested, ["orders.amount"]);
    assert.match(after("orders.placed"), /customers\)\n {4}column: placed\n$/);
  });
});
