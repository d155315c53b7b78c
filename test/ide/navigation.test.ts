import assert from "node:assert/strict";
import { hover } from "../../server/src/ide/hover";
import { mentionAt } from "../../server/src/ide/mentions";
import { definitionsAt, mentionsOf } from "../../server/src/ide/navigation";
import { findBlocks, foldsOf } from "../../server/src/ide/outline";
import { rename } from "../../server/src/ide/rename";
import { dedent } from "../support/project";
import { applied, fixture, inRule, textAt } from "./fixture";

const TEMPLATES = {
  "t.dqrule": `
    template above(column: column, limit: number = 5)
      description: Over \${limit}.
      example: use: above(price)
      expect: \${column} > \${limit} AND \${if(limit, true)} AND '\${limit}' <> ''
    template big(column: column)
      use: above(\${column}, limit = 100)
  `,
};

describe("hover", () => {
  const at = (text: string) => {
    const { context, offset } = fixture(text, TEMPLATES);
    return hover(context, offset)?.markdown.replaceAll("\\", "") ?? "";
  };

  it("explains a key and a method", () => {
    assert.match(at(inRule("nul$0ls: pass")), /condition is NULL[^]*Default: `warn`/);
    assert.match(at(inRule("verify: avg$0_7d")), /average of the 7 days/);
  });

  it("gives a column's type, through aliases, subqueries and arguments", () => {
    assert.match(at(inRule("expect: am$0ount > 0")), /orders\.amount numeric/);
    assert.match(at(inRule("failed_rows: SELECT s.em$0ail FROM (SELECT * FROM customers) s")), /customers\.email text/);
    assert.match(at(inRule("use: not_null(customer$0_id)")), /integer[^]*References customers\.id/);
    assert.match(at(inRule("use: references(id, archive.orders, tot$0al)")), /orders\.total numeric/);
    assert.match(at(inRule("failed_rows: SELECT 1 FROM customers $0c")), /for customers[^]*email +text/);
    assert.equal(at(inRule("expect: nope$0 > 'amount'")), "");
  });

  it("shows a template's SQL", () => {
    assert.match(
      at(inRule("use: ab$0ove(amount)")),
      /above\(column: column, limit: number = 5\)[^]*\$\{column\} > \$\{limit\}/,
    );
  });

  it("says a rule's thresholds in words", () => {
    assert.match(
      at(inRule("expect: id > 0", "warn: > 0", "fail: $0> 2%")),
      /Warns when any row fails\.\n- Fails when more than 2% of the tested rows fail/,
    );
    assert.match(
      at(inRule("metric: count(*)", "verify: avg_7d", "direction: down", "fail: >= $050%")),
      /value is at least 50% below the average of the 7 days before/,
    );
    assert.match(
      at(inRule("metric: count(*)", "fail: outside 1..9", "blocking: false").replace("rule r", "rule r$0")),
      /below 1 or above 9[^]*does not block/,
    );
    assert.match(at(inRule("use: freshness(placed)", "fail: > 2$0d")), /age is more than 2d/);
  });

  it("keeps a user's text from acting as Markdown", () => {
    const { context, offset } = fixture("template t$0\n  description: ![x](http://a/b)\n  expect: '```' <> ''\n");
    const { markdown } = hover(context, offset)!;
    assert.ok(markdown.includes(String.raw`\!\[x\]\(http://a/b\)`) && markdown.includes("````sql\n'```' <> ''\n````"));
  });
});

describe("definitions and references", () => {
  const places = (text: string, find: "definitions" | "references") => {
    const { context, offset } = fixture(text, TEMPLATES);
    const found =
      find === "definitions"
        ? definitionsAt(context, offset)
        : mentionsOf(context, mentionAt(context, offset)!.target).map(({ location }) => location);
    return found.map(
      (each) =>
        `${each.file}:${context.project.files.get(each.file)!.tree.lines.positionAt(each.start).line + 1} ${textAt(context, each)}`,
    );
  };

  it("goes to what a name stands for", () => {
    assert.deepEqual(places(inRule("use: b$0ig(id)"), "definitions"), ["t.dqrule:5 big"]);
    assert.deepEqual(places(inRule("use: above(id, li$0mit = 1)"), "definitions"), ["t.dqrule:1 limit"]);
    assert.deepEqual(places("dataset orders\n  connection: sh$0op\n", "definitions"), ["project.dqrule:1 shop"]);
    assert.deepEqual(places(`${inRule("expect: true")}denoise d\n  rules: orders.$0r\n`, "definitions"), [
      "a.dqrule:2 r",
    ]);
    assert.deepEqual(
      places(`${inRule("failed_rows: SELECT 1 FROM cust$0omers")}dataset people\n  table: customers\n`, "definitions"),
      ["a.dqrule:4 people"],
    );
    assert.deepEqual(
      places(inRule("failed_rows:", "  WITH w AS (SELECT id AS n FROM orders)", "  SELECT $0n FROM w"), "definitions"),
      ["a.dqrule:4 n"],
    );
  });

  it("finds a column in settings, arguments and SQL, and not its namesakes", () => {
    const text = `dataset orders\n  key: i$0d\n  rule a\n    use: unique([ID])\n  rule b\n    failed_rows: SELECT c.id FROM customers c\n      JOIN orders o ON o.id > 0\n`;
    assert.deepEqual(places(text, "references"), ["a.dqrule:2 id", "a.dqrule:4 ID", "a.dqrule:7 id"]);
  });
});

describe("rename", () => {
  const renamed = (text: string, name: string, file?: string, others: Record<string, string> = TEMPLATES) => {
    const { context, offset } = fixture(text, others);
    return applied(context, rename(context, offset, name, [context.project]), file);
  };

  it("renames a template with every use", () => {
    const text = `${inRule("use: ab$0ove(id)", "description: above")}denoise d\n  types: auto, above\n`;
    assert.equal(
      renamed(text, "over"),
      `${inRule("use: over(id)", "description: above")}denoise d\n  types: auto, over\n`,
    );
    assert.equal(renamed(text, "over", "t.dqrule"), dedent(TEMPLATES["t.dqrule"]).replaceAll("above", "over"));
  });

  it("renames a parameter in its template and in named arguments, but not in strings", () => {
    const text = inRule("use: above(id, lim$0it = 1)");
    assert.equal(renamed(text, "most"), inRule("use: above(id, most = 1)"));
    assert.equal(renamed(text, "most", "t.dqrule"), dedent(TEMPLATES["t.dqrule"]).replace(/(?<!'\$\{)limit/g, "most"));
  });

  it("keeps a renamed dataset on its table", () => {
    const text =
      "dataset ord$0ers # all\n    rule r\n      expect: orders.id > 0\ndataset customers\n  rule m\n    match: orders\ndenoise d\n  rules: orders.*, orders_2\n";
    assert.equal(
      renamed(text, "sales"),
      "dataset sales # all\n    table: orders\n    rule r\n      expect: orders.id > 0\ndataset customers\n  rule m\n    match: sales\ndenoise d\n  rules: sales.*, orders_2\n",
    );
  });

  it("renames a file dataset in the SQL that names it", () => {
    const text = (name: string, sql = name) =>
      `dataset ${name}\n  file: d.csv\n  where: ${sql}.qty > 0\ndataset e\n  file: e.csv\n  rule r\n    failed_rows: SELECT ${sql}.sku FROM ${sql}\n    use: references(sku, ${name}, sku)\n`;
    assert.equal(renamed(text("d").replace("dataset d", "dataset d$0"), "day-1"), text("day-1", '"day-1"'));
  });

  it("renames a connection, a rule and an alias", () => {
    assert.match(renamed("dataset orders\n  connection: s$0hop\n", "prod", "project.dqrule"), /^connection prod\n/);
    assert.match(renamed("dataset orders\n  rule r$0\ndenoise d\n  rules: orders.r\n", "s"), /rule s\n[^]*orders\.s\n/);
    assert.equal(
      renamed(inRule("failed_rows: SELECT a$0.*, (SELECT a.id FROM odd a) FROM orders a"), "o"),
      inRule("failed_rows: SELECT o.*, (SELECT a.id FROM odd a) FROM orders o"),
    );
  });

  it("refuses what it cannot do safely", () => {
    assert.throws(() => renamed(inRule("use: not$0_null(id)"), "x"), /built in/);
    assert.throws(() => renamed(inRule("use: ab$0ove(id)"), "unique"), /taken/);
    assert.throws(() => renamed(inRule("use: ab$0ove(id)"), "a b"), /only letters/);
    assert.throws(() => renamed(inRule("expect: i$0d > 0"), "x"), /belongs to the source/);
    assert.throws(() => renamed(inRule("failed_rows: SELECT 1 FROM orders a$0, odd b"), "B"), /taken/);
  });
});

describe("the outline", () => {
  const { context } = fixture(`# one\n# two\n${inRule("failed_rows:", "  SELECT 1", "nulls: pass")}\n  rule other\n`);

  it("folds comments, blocks and values", () => {
    assert.deepEqual(
      foldsOf(context.tree).map(({ startLine, endLine }) => [startLine, endLine]),
      [
        [0, 1],
        [2, 8],
        [3, 6],
        [4, 5],
      ],
    );
  });

  it("finds blocks by the letters of their ids", () => {
    assert.deepEqual(
      findBlocks(context.project, "Ord.oth").map(({ block }) => block.name!.text),
      ["other"],
    );
  });
});
