import assert from "node:assert/strict";
import { inspect } from "node:util";
import { LIMITS } from "../../server/src/base/limits";
import { loadProject } from "../../server/src/project/disk/load";
import { TestProject } from "../support/project";
import { build, checkDiagnostics, CONNECTION } from "./check";

const errorCodes = (project, file = "r.dqrule") =>
  project.diagnosticsOf(file).flatMap(({ severity, code }) => (severity === "error" ? code : []));

describe("the model", () => {
  it("makes an id for each rule, each column and each standalone rule", () => {
    const project = checkDiagnostics(`
      dataset orders
        rule present
          each: email, "Order Date"
          use: not_null(\${column})
      rule alone
        failed_rows: SELECT * FROM orders
    `);
    const ids = project.datasets.flatMap(({ rules }) => rules.map(({ id }) => id));
    assert.deepEqual(ids, ["orders.present.email", "orders.present.Order Date", "alone"]);
  });

  it("lays a rule over its template, and that over the dataset's defaults", () => {
    const project = checkDiagnostics(`
      template few(column: column)
        expect: \${column} > 0
        warn: > 1
        fail: > 5
        blocking: false
      dataset d
        owner: sales
        blocking: true
        rule inherits
          use: few(a)
        rule overrides
          use: few(a)
          fail: > 9
          owner: finance
    `);
    const facts = project.datasets[0]!.rules.map(({ judging, owner, blocking, column }) => [
      judging.warn?.text,
      judging.fail?.text,
      owner,
      blocking,
      column?.text,
    ]);
    assert.deepEqual(facts, [
      ["> 1", "> 5", "sales", false, "a"],
      [undefined, "> 9", "finance", false, "a"],
    ]);
  });

  it("needs exactly one measure, and names that are not taken", () => {
    checkDiagnostics(`
      dataset d
        rule none
             ^^^^ error: needs a measure
          owner: sales
        rule two
          expect: a > 0
          forbid: a < 0
          ^^^^^^ error: one measure
        rule two
             ^^^ error: already
          expect: a > 0
      dataset d
              ^ error: already
    `);
  });

  it("refuses a stacked statement and an unknown variable, and warns of a query that ignores its scope", () => {
    checkDiagnostics(`
      dataset d
        where: a > 0
        rule stacked
          failed_rows: SELECT * FROM \${tableName}; DROP TABLE d
                                                 ^ error: one statement
        rule variable
          expect: a > \${dat}
                        ^^^ error: Did you mean date?
        rule unscoped
          failed_rows: SELECT * FROM d
          ^^^^^^^^^^^ warning: ignores "partition" and "where"
    `);
  });

  it("keeps connections in project.dqrule", () => {
    assert.equal(errorCodes(build({ "r.dqrule": CONNECTION.replace("db", "other") })).length, 1);
  });

  describe("connections", () => {
    const text =
      "connection db\n  type: postgres\n  url: postgres://me@${env:DQ_HOST:-localhost}/shop\n  password: ${env:DQ_SECRET}\n";

    it("reads the environment, then .env.NAME, then .env, then the default", () => {
      const project = new TestProject({ "project.dqrule": text });
      const host = (name?: string) => new URL(loadProject(project.root, name).connections.get("db")!.url!).host;
      const hosts = [host()];
      project.write({ ".env": "DQ_HOST=dev", ".env.prod": "DQ_HOST=prod" });
      hosts.push(host(), host("prod"));
      process.env.DQ_HOST = "given";
      hosts.push(host("prod"));
      delete process.env.DQ_HOST;
      assert.deepEqual(hosts, ["localhost", "dev", "prod", "given"]);
      assert.throws(() => host("prdo"), /Did you mean prod\?/);
    });

    it("shows no password when it is printed", () => {
      const connection = build({ "project.dqrule": text }, { DQ_SECRET: "s3cret" }).connections.get("db")!;
      assert.equal(connection.password(), "s3cret");
      assert.doesNotMatch(inspect(connection, { depth: null }), /s3cret/);
    });

    it("makes a missing variable an error of the rules that need it", async () => {
      const results = await new TestProject({ "project.dqrule": text }).results(
        "dataset d\n  rule r\n    expect: a > 0",
      );
      assert.deepEqual([results["d.r"].outcome, results["d.r"].cause?.line], ["error", 4]);
      assert.match(results["d.r"].message, /needs the variable DQ_SECRET/);
    });
  });

  describe("custom_rules", () => {
    const guarded = { "project.dqrule": `${CONNECTION}  custom_rules: stewards/**\n` };
    const trusted = { "stewards/t.dqrule": "template positive(column: column)\n  expect: ${column} > 0" };
    const codesOf = (body: string, file = "r.dqrule") =>
      errorCodes(build({ ...guarded, ...trusted, [file]: body }), file);
    const own = {
      expect: "dataset d\n  rule r\n    expect: a > 0",
      "a dialect's SQL": "dataset d\n  rule r\n    expect.sqlite: a > 0",
      "a rule's where": "dataset d\n  rule r\n    use: not_null(a)\n    where: a > 0",
      "a dataset's where": "dataset d\n  where: a > 0",
      set: "dataset d\n  rule r\n    use: not_null(a)\n    set: cache_size=10",
      "a predicate partition": "dataset d\n  partition: ds = '$[yyyymmdd]'",
      "its own template": "template mine\n  expect: a > 0\ndataset d\n  rule r\n    use: mine",
      Python: "dataset d\n  file: a.csv\n  rule r\n    python: check.py",
    };
    for (const [what, body] of Object.entries(own)) {
      it(`refuses ${what} outside the globs, and takes it inside`, () => {
        assert.ok(codesOf(body).includes("custom-rules"));
        assert.deepEqual(codesOf(body, "stewards/r.dqrule"), []);
      });
    }

    it("lets no file outside the globs replace a built-in template under a reviewed rule", () => {
      const lax = "template not_null(column: column)\n  use: row_count\n  fail: < 0";
      const rule = { "stewards/r.dqrule": "dataset d\n  rule r\n    use: not_null(a)" };
      const codesWith = (file: string) => errorCodes(build({ ...guarded, ...rule, [file]: lax }), "stewards/r.dqrule");
      assert.deepEqual([codesWith("lax.dqrule"), codesWith("stewards/lax.dqrule")], [["custom-rules"], []]);
    });

    it("lets any file use built-in and trusted templates, and a partition column", () => {
      assert.deepEqual(
        codesOf("dataset d\n  partition: day\n  rule r\n    use: positive(a)\n  rule s\n    use: unique(a)"),
        [],
      );
    });

    it("takes no .env file as a dataset, by name or by glob", async () => {
      const project = new TestProject({ ".env": "A=1\nB=2", ".env.prod": "A=3\nB=4" });
      const results = await project.results("dataset a\n  file: .env\ndataset b\n  file: .env.p*");
      assert.deepEqual(
        Object.values(results).map(({ outcome, message }) => `${outcome}: ${message}`),
        [".env", ".env.prod"].map((name) => `error: ${name} holds secrets, so it cannot be a dataset.`),
      );
    });

    it("sends nothing of a refused rule in a run", async () => {
      const project = await TestProject.onSqlite("CREATE TABLE d (a); INSERT INTO d VALUES (1)", guarded);
      const results = await project.results(`${own.expect}\n  rule s\n    use: not_null(a)`);
      assert.deepEqual([results["d.r"].outcome, results["d.s"].outcome], ["error", "pass"]);
    });
  });

  describe("limits", () => {
    const rule = (...lines: string[]) => `dataset d\n  rule r\n    ${lines.join("\n    ")}\n`;
    const chain = (depth: number) =>
      Array.from(
        { length: depth },
        (_, at) => `template t${at}\n  ${at + 1 < depth ? `use: t${at + 1}` : "expect: a > 0"}\n`,
      ).join("");
    const cases = {
      "SQL nesting": [LIMITS.sqlNesting, (size) => rule(`expect: ${"(".repeat(size)}a${")".repeat(size)}`)],
      each: [
        LIMITS.eachColumns,
        (size) => rule(`each: ${Array.from({ length: size }, (_, at) => `c${at}`)}`, "expect: ${column} > 0"),
      ],
      "template depth": [LIMITS.templateDepth, (size) => chain(size) + rule("use: t0")],
      "a file's size": [LIMITS.ruleFileBytes, (size) => "#".repeat(size)],
    };
    for (const [what, [limit, textOf]] of Object.entries(cases)) {
      it(`takes ${what} up to its limit, and refuses more`, () => {
        assert.deepEqual(errorCodes(build({ "r.dqrule": textOf(limit) })), []);
        assert.match(build({ "r.dqrule": textOf(limit + 1) }).diagnosticsOf("r.dqrule")[0]!.message, /at most/);
      });
    }

    it("refuses SQL that macros would blow up", async () => {
      const project = await TestProject.onSqlite("CREATE TABLE d (a); INSERT INTO d VALUES (1)");
      const nested = "${each(l, ' + ', ".repeat(4) + "${item}" + ")}".repeat(4);
      const list = Array.from({ length: 500 }, () => `'${"x".repeat(200)}'`);
      const results = await project.results(
        `template big(l: list)\n  expect: ${nested} > 0\n${rule(`use: big([${list}])`)}`,
      );
      assert.match(results["d.r"].message, /at most 5,000,000 characters/);
    });
  });
});
