import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { describeEngines } from "../support/engines";
import { TestProject } from "../support/project";
import { requireServer } from "../support/servers";
import { Relay } from "./relay";
import { dataset, outcomes, projectOn, resultsIn } from "./rule-support";
import { SERVERS, urlOf } from "./support";

describeEngines("a connection's keys", (database) => {
  const { dialect } = database;
  const other = `${database.name}_other`;
  const total = "metric: sum(a)\nfail: < 0";

  before(async () => {
    await database.createTable("t", { columns: { a: "integer" }, rows: [[1], [2]] });
    await database.admin("CREATE VIEW doubled AS SELECT 2 * a AS a FROM t");
    if (dialect === "sqlite") return;
    await database.admin(`CREATE SCHEMA ${other}`);
    await database.admin(`CREATE TABLE ${other}.t AS SELECT 70 AS a`);
  });
  after(async () => {
    if (dialect === "mysql" || dialect === "trino")
      await database.admin(`DROP SCHEMA ${other}${dialect === "trino" ? " CASCADE" : ""}`);
  });

  it("checks a view", async () => {
    assert.equal((await projectOn(database).results(dataset("doubled", { total })))["doubled.total"]!.value, "6");
  });

  it("takes the key with its own dialect over the plain one, and no other dialect's", async () => {
    const foreign = dialect === "sqlite" ? "trino" : "sqlite";
    const rules = dataset("t", {
      own: `expect: a < 0\nexpect.${dialect}: a < 2`,
      plain: `expect: a < 0\nexpect.${foreign}: nonsense(`,
    });
    const results = await projectOn(database).results(rules);
    assert.deepEqual([results["t.own"]!.failed, results["t.plain"]!.failed], [1, 2]);
  });

  it("applies `set` to its own rule, and not to one that could share its scan", async () => {
    const [metric, setting, withIt, without] = {
      sqlite: ["sum('x' LIKE 'X')", "case_sensitive_like=on", "0", "2"],
      duckdb: ["sum(a / 2)", "integer_division=true", "1", "1.5"],
      postgres: [
        "max(pg_size_bytes(current_setting('work_mem')))",
        "work_mem='64MB', enable_seqscan=off",
        "67108864",
        "4194304",
      ],
      mysql: ["sum(a) / 7", "div_precision_increment=1", "0.4", "0.4286"],
      trino: ["count(DISTINCT a)", "query_max_stage_count=1", null, "2"],
    }[dialect];
    const body = `metric: ${metric}\nfail: < 0`;
    const results = await projectOn(database).results(dataset("t", { set: `${body}\nset: ${setting}`, plain: body }));
    assert.deepEqual([results["t.set"]!.value, results["t.plain"]!.value], [withIt, without]);
  });

  it("keeps cells out of an engine's error unless rows are shown", async () => {
    await database.createTable("people", { columns: { email: "text" }, rows: [["ann@example.com"]] });
    const predicate =
      {
        sqlite: "json_extract('{}', email) IS NULL",
        mysql: "extractvalue('<a/>', (SELECT concat('~', max(email)) FROM people)) = ''",
      }[dialect as string] ?? "CAST(email AS integer) > 0";
    const rules = dataset("people", { r: `expect: ${predicate}` });
    const hidden = await projectOn(database).results(rules);
    assert.equal(hidden["people.r"]!.outcome, "error");
    assert.doesNotMatch(JSON.stringify(hidden), /ann@|example/);
    assert.match(
      (await projectOn(database).results(rules, { sampleRows: 1 }))["people.r"]!.message,
      /ann@example\.com/,
    );
  });

  if (dialect === "sqlite") return;

  it("lets no table of the default schema stand in for one that `schema` lacks", async () => {
    await database.createTable("homebound", { columns: { a: "integer" }, rows: [[1]] });
    const rules =
      dataset("homebound", { total }) + dataset("t", { query: "metric: SELECT max(a) FROM homebound\nfail: < 0" });
    const results = Object.values(await projectOn(database, { schema: other }).results(rules));
    assert.equal(results.length, 2);
    for (const { outcome, message } of results) {
      assert.equal(outcome, "error");
      assert.match(message, /homebound/);
    }
  });

  it("reaches another schema by a qualified table, by `schema`, and by `--env`", () => {
    const own = { duckdb: "main", postgres: "public" }[dialect as string] ?? database.name;
    const project = projectOn(database, { schema: "${env:DQ_SCHEMA}" }).write({
      ".env": `DQ_SCHEMA=${own}`,
      ".env.prod": `DQ_SCHEMA=${other}`,
      "rules.dqrule":
        dataset("t", { total, query: "metric: SELECT max(a) FROM t\nfail: < 0" }) +
        dataset(`far\ntable: ${other}.t`, { total }),
    });
    const values = (args: string[], env = {}) =>
      Object.values(resultsIn(project.cli(["run", "--format", "json", ...args], env).stdout)).map(({ value }) => value);
    assert.deepEqual(values([]), ["3", "2", "70"]);
    assert.deepEqual(values(["--env", "prod"]), ["70", "70", "70"]);
    assert.deepEqual(values(["--env", "prod"], { DQ_SCHEMA: own }), ["3", "2", "70"]);
  });
});

describeEngines(
  "a bad connection",
  (database) => {
    const dialect = database.dialect as (typeof SERVERS)[number];
    const WRONG = "n0t/the#one";
    let project: TestProject;

    before(async () => {
      await database.createTable("t", { columns: { a: "integer" }, rows: [[1]] });
      const closed = await new Relay(0).start();
      await closed.stop();
      const { url, tlsUrl, certificate, password } = requireServer(dialect);
      const { protocol, port } = new URL(tlsUrl ?? url);
      const secure = (search: string) => urlOf(database, { protocol, port, hostname: "localhost", search });
      const trusted = secure(
        { postgres: "sslrootcert", mysql: "ssl-ca", trino: "SSLTrustStorePath" }[dialect] + "=certs/ca.pem",
      );
      const connections = {
        good: `url: ${trusted}\n  password: \${env:RIGHT}`,
        password: `url: ${trusted}\n  password: \${env:WRONG}`,
        password_in_url: `url: ${trusted.replace("@", ":${env:WRONG}@")}`,
        variable: `url: ${trusted}\n  password: \${env:DQ_UNSET}`,
        port: `url: ${secure("").replace(port, String(closed.port))}\n  password: \${env:RIGHT}`,
        certificate: `url: ${secure({ postgres: "sslmode=require", mysql: "ssl=true", trino: "" }[dialect])}\n  password: \${env:RIGHT}`,
      };
      const blocks = Object.entries(connections).map(
        ([name, keys]) => `connection ${name}\n  type: ${dialect}\n  ${keys}\n`,
      );
      const rules = { a: "expect: a = 1", b: "failed_rows: SELECT a FROM t WHERE a = 0" };
      project = new TestProject({
        "project.dqrule": blocks.join(""),
        ".env": `RIGHT=${password}\nWRONG='${WRONG}'`,
        "certs/ca.pem": readFileSync(certificate),
        "rules.dqrule": Object.keys(connections)
          .map((name) => dataset(`${name}\nconnection: ${name}\ntable: t`, rules))
          .join(""),
      });
    });

    it("gives its rules one clear error, while the others run", async () => {
      const { results } = await project.run();
      const said = (name: string) =>
        [
          ...new Set(
            results
              .filter(({ id }) => id.startsWith(`${name}.`))
              .map(({ outcome, message }) => `${outcome}: ${message}`),
          ),
        ].join("\n");
      assert.deepEqual(
        results.filter(({ id }) => id.startsWith("good.")).map(({ outcome }) => outcome),
        ["pass", "pass"],
      );
      for (const name of ["password", "password_in_url"])
        assert.match(said(name), /^error: .*refused the password for the user dqrule\.$/);
      assert.match(said("variable"), /^error: .*needs the variable DQ_UNSET.*$/);
      assert.match(said("port"), /^error: .*nothing is listening on that port\.$/);
      assert.match(said("certificate"), /^error: .*certificate is not trusted.*$/);
    });

    it("tries a wrong password once, however many datasets there are, so that no account is locked", async () => {
      const { url, tlsUrl } = requireServer(dialect);
      const { protocol, port } = new URL(tlsUrl ?? url);
      const relay = await new Relay(Number(port)).start();
      const search = dialect === "trino" ? "SSLVerification=NONE" : "";
      const keys = { url: urlOf(database, { protocol, port: String(relay.port), search }), password: "wrong" };
      const rules = [...Array(20).keys()].map((at) => dataset(`t${at}`, { r: "expect: a = 1" }));
      const results = await projectOn(database, keys)
        .results(rules.join(""))
        .finally(() => relay.stop());
      assert.equal(Object.values(results).filter(({ message }) => message.includes("refused the password")).length, 20);
      assert.equal(relay.connections, 1);
    });

    it("puts no password and no stack trace in any output, or in history", () => {
      const commands = [
        ["run"],
        ["run", "--format", "json", "--rows", "5"],
        ["compile"],
        ["check"],
        ["suggest", "t", "--connection", "password"],
        ["rows", "password.a"],
      ];
      const texts = commands.map((args) => {
        const { status, stdout, stderr } = project.cli(args);
        assert.equal(status, 2, args.join(" "));
        return stdout + stderr;
      });
      for (const file of readdirSync(project.root, { recursive: true, withFileTypes: true })) {
        if (file.isFile() && file.name !== ".env")
          texts.push(readFileSync(`${file.parentPath}/${file.name}`, "latin1"));
      }
      for (const password of [WRONG, requireServer(dialect).password]) {
        for (const spelling of [password, encodeURIComponent(password), btoa(`dqrule:${password}`)]) {
          assert.ok(!texts.join().includes(spelling));
        }
      }
      assert.doesNotMatch(texts.join("\n"), /\.js:\d+:\d+/);
    });
  },
  SERVERS,
);

describe("a database file that is wrong", () => {
  for (const type of ["sqlite", "duckdb"]) {
    it(`shows the full path, creates nothing, and lets other rules run [${type}]`, async () => {
      const project = new TestProject({
        "project.dqrule": ["missing", "garbled"]
          .map((name) => `connection ${name}\n  type: ${type}\n  path: ${name}.db\n`)
          .join(""),
        "garbled.db": "This is no database. ".repeat(1000),
        "t.csv": "a\n1\n",
      });
      const headers = ["missing\nconnection: missing", "garbled\nconnection: garbled", "t\nfile: t.csv"];
      const results = await project.results(headers.map((header) => dataset(header, { r: "expect: a = 1" })).join(""));
      assert.deepEqual(outcomes(results), { "missing.r": "error", "garbled.r": "error", "t.r": "pass" });
      for (const name of ["missing", "garbled"])
        assert.ok(results[`${name}.r`]!.message.includes(project.path(`${name}.db`)));
      assert.ok(!existsSync(project.path("missing.db")));
    });
  }
});
