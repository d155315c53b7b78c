import assert from "node:assert/strict";
import { exitCodeOf } from "../../server/src/run/report";
import { TestProject } from "../support/project";
import { checkDiagnostics, CONNECTION } from "./check";

const TABLES = `
  CREATE TABLE orders (id INTEGER, customer_id INTEGER, amount NUMERIC, day TEXT);
  INSERT INTO orders VALUES (1, 1, 5, '2026-11-26'), (2, 9, -1, '2026-11-26');
  CREATE TABLE customers (number INTEGER);
  INSERT INTO customers VALUES (1)`;
const GOOD = "dataset orders\n  rule good\n    expect: id > 0\n";
const BAD = "expect: amount > 0\n";

describe("an ordinary mistake", () => {
  let project: TestProject;
  beforeEach(async () => (project = await TestProject.onSqlite(TABLES)));
  const run = (rules: string, options = {}) => project.write({ "rules.dqrule": rules }).run(options);
  const said = ({ results, diagnostics }) => [...results, ...diagnostics].map(({ message }) => message).join("\n");

  const hidden = {
    "a rule under a description": [`${GOOD}    description: Ids.\n      rule b\n        ${BAD}`, /would never run/],
    "a rule inside one that is not active": [`${GOOD}    active: false\n    rule b\n      ${BAD}`, /Indent it less/],
    "a header with a colon": [`dataset orders\n  rule: b\n    ${BAD}`, /A header has no colon/],
    "an unknown connection on a dataset with no rules": ["dataset orders\n  connection: bd\n", /no connection "bd"/],
    "a partition that is an expression": ["dataset orders\n  partition: date(day)\n", /takes a date column/],
    "a date variable with no quotes": [`${GOOD}    where: day < $[yyyy-mm-dd]\n`, /Write '\$\[yyyy-mm-dd\]'/],
    "an each that is never used": [`${GOOD}    each: id, amount\n`, /never uses \$\{column\}/],
    "a no-break space in an indent": [`dataset orders\n\u00a0\u00a0rule b\n`, /no-break space/],
  } as const;
  for (const [what, [rules, message]] of Object.entries(hidden)) {
    it(`makes the run invalid: ${what}`, async () => {
      const report = await run(rules);
      assert.equal(exitCodeOf(report), 2);
      assert.match(said(report), message);
    });
  }

  it("lets a rule that is skipped or not selected be invalid, unless its library may be the selected one", async () => {
    const rules = `${GOOD}    library: money\n  rule b\n    libary: money\n    ${BAD}`;
    assert.equal(exitCodeOf(await run(rules, { selection: { rules: ["orders.good"] } })), 0);
    assert.equal(exitCodeOf(await run(`${rules}    active: false\n`)), 0);
    const report = await run(rules, { selection: { libraries: ["money"] } });
    assert.equal(exitCodeOf(report), 2);
    assert.match(said(report), /Did you mean library\?/);
  });

  for (const header of ["project:", "settings", "# project"]) {
    it(`runs nothing when custom_rules stands under "${header}"`, async () => {
      project.write({ "project.dqrule": `${header}\n  custom_rules: nowhere\n\n${CONNECTION}` });
      const { results } = await run(GOOD, { selection: { paths: ["rules.dqrule"] } });
      assert.deepEqual([results[0]!.outcome, results[0]!.cause?.line], ["error", 2]);
    });
  }

  it("reports a connection that is lost to a broken header, whichever files are run", async () => {
    project.write({ "project.dqrule": `connection: live\n  type: sqlite\n  default: true\n\n${CONNECTION}` });
    assert.equal(exitCodeOf(await run(GOOD, { selection: { paths: ["rules.dqrule"] } })), 2);
  });

  it("names a variable that is empty, and does not take it for the default schema", async () => {
    const messageWith = async (keys: string) =>
      said(
        await project.write({ ".env": "DQ_BLANK=", "project.dqrule": `connection db\n  type: sqlite\n${keys}` }).run(),
      );
    project.write({ "rules.dqrule": GOOD });
    assert.match(await messageWith("  path: ${env:DQ_BLANK}"), /The "path" of the connection db is empty/);
    assert.match(await messageWith("  path: db.sqlite\n  schema: ${env:DQ_BLANK}"), /needs the variable DQ_BLANK/);
    assert.equal(
      await messageWith("  path: db${env:DQ_BLANK}.sqlite\n  schema: ${env:DQ_BLANK:-}"),
      "0 of 2 rows fail",
    );
  });

  it("looks for a built-in template's column in its own table alone", async () => {
    const results = await project.results(`
      dataset orders
        rule a
          use: references(customer_id, customers, customer_id)
        rule b
          use: references(number, customers, number)
    `);
    assert.equal(results["orders.a"].message, 'customers has no column "customer_id".');
    assert.equal(results["orders.b"].message, 'orders has no column "number".');
  });

  it("points an aggregate in a condition to metric", async () => {
    assert.match(said(await run("dataset orders\n  rule r\n    expect: count(*) > 5\n")), /use "metric"/);
  });

  it("refuses DuckDB's COLUMNS in a condition, which would pass a row with one bad cell", async () => {
    const results = await project.write({ "a.csv": "a,b\n1,\n2,3\n" }).results(`
      dataset d
        file: a.csv
        rule all
          expect: COLUMNS(*) IS NOT NULL
    `);
    assert.equal(results["d.all"].outcome, "error");
    assert.match(results["d.all"].message, /List them in "each"/);
  });

  it("says what to write in place of YAML's forms", () => {
    checkDiagnostics(`
      dataset d
        rule a
          failed_rows: |
                       ^ error: Remove the |
            SELECT 1
        rule b
          failed_rows: "SELECT 1"
                       ^^^^^^^^^^ error: no quotes
        rule c
          use: not_null('email')
                        ^^^^^^^ error: Write email.
          fail: "> 1"
        rule d
          expect: a > 0
          fail: "> 1"
                ^^^^^ error: Did you mean > 1?
    `);
  });

  it("warns that not_null cannot fail on the partition column", () => {
    checkDiagnostics(`
      dataset d
        partition: day
        rule a
          each: id, Day
          use: not_null(\${column})
               ^^^^^^^^ warning: A row with no Day is in no day's partition
        rule b
          use: not_null(day)
          scope: table
    `);
  });

  it("refuses a rule with the name of one of the dataset's own results", () => {
    checkDiagnostics(`
      dataset d
        rule if_empty
             ^^^^^^^^ error: if_empty is the name of the dataset's own result
          expect: a > 0
        rule unchecked_rows
             ^^^^^^^^^^^^^^ error: unchecked_rows is the name of the dataset's own result
          expect: a > 0
    `);
  });

  it("refuses a folder as the report's file", () => {
    const { status, stderr } = project.write({ "rules.dqrule": GOOD }).cli(["run", "--output", "reports/"]);
    assert.deepEqual([status, stderr], [2, "dqrule: reports/ is a folder. Give the name of a file.\n"]);
  });

  it("refuses a variable in quotes, and warns of a rule's setting that has become the dataset's", () => {
    checkDiagnostics(`
      dataset d
        blocking: false
        rule a
          forbid: day = '\${date}'
                        ^^^^^^^^^ error: not filled in
        active: false
        ^^^^^^ warning: all of its rules
        key: id
    `);
  });
});
