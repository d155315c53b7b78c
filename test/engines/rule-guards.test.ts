import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { describeEngines } from "../support/engines";
import { TestProject } from "../support/project";
import { Relay } from "./relay";
import { dataset, outcomes, projectOn } from "./rule-support";

/** Each rule must be `error` by a guard's refusal, while a harmless one beside them passes. */
async function assertRefused(project: TestProject, header: string, bodies: readonly string[]) {
  const rules = { ...Object.fromEntries(bodies.map((body, at) => [`r${at}`, body])), harmless: "expect: a = 1" };
  const results = await project.results(dataset(header, rules), { sampleRows: 5 });
  assert.equal(results["t.harmless"]!.outcome, "pass", results["t.harmless"]!.message);
  bodies.forEach((body, at) => {
    const { outcome, message } = results[`t.r${at}`]!;
    assert.equal(outcome, "error", body);
    assert.match(message, REFUSAL, `${body}\n${message}`);
  });
  assert.doesNotMatch(JSON.stringify(results), /c0nfidential/);
}

const REFUSAL =
  /read-only query|one statement|only reads|reads only|table function|declare it as a dataset|cannot (be )?set|semicolon|closes nothing/;

const WRITES = [
  "failed_rows: DELETE FROM t",
  "failed_rows: DROP TABLE t",
  "failed_rows: SELECT a INTO u FROM t",
  "failed_rows: SELECT 1; COMMIT; INSERT INTO t VALUES (2)",
  "failed_rows: SELECT 1) x; DELETE FROM t; SELECT * FROM (SELECT 1",
  "failed_rows: SELECT a FROM t WHERE a = 0\ntested_rows: UPDATE t SET a = 2",
  "metric: SELECT 1; DELETE FROM t\nfail: > 1",
  "expect: a = 1; DELETE FROM t",
  "expect: a = 1\nwhere: a = 1); DELETE FROM t; SELECT (1",
];

async function assertOffline(project: TestProject, header: string): Promise<void> {
  const listener = await new Relay(0).start();
  const url = `http://127.0.0.1:${listener.port}/a.csv`;
  const bodies = [`SELECT * FROM '${url}'`, `SELECT * FROM read_csv('${url}')`, `INSTALL httpfs FROM '${url}'`];
  const rules = [
    ...bodies.map((sql) => `failed_rows: ${sql}`),
    `expect: a = 1\nset: custom_extension_repository='${url}'`,
  ];
  await assertRefused(project, header, rules).finally(() => listener.stop());
  assert.equal(listener.connections, 0);
}

describeEngines("guards on rules", (database) => {
  const { dialect } = database;
  before(() => database.createTable("t", { columns: { a: "integer" }, rows: [[1]] }));
  afterEach(async () => assert.deepEqual(await database.admin("SELECT a FROM t"), [["1"]]));

  it("lets no key write or stack a statement", () => assertRefused(projectOn(database), "t", WRITES));

  it("lets no `set` lift read-only", async () => {
    const setting = {
      sqlite: "query_only=off",
      duckdb: "access_mode='read_write'",
      postgres: "transaction_read_only=off",
      mysql: "tx_read_only=0",
      trino: "query_max_run_time='100d'",
    }[dialect];
    const bodies = [setting, `${setting}; DELETE FROM t`].map((text) => `expect: a = 1\nset: ${text}`);
    await assertRefused(projectOn(database), "t", bodies);
  });

  it("reads and writes no file", async () => {
    const project = projectOn(database).write({ "other.csv": "a\nc0nfidential\n" });
    const [other, out] = [project.path("other.csv"), project.path("out")];
    const queries = {
      sqlite: [`SELECT readfile('${other}')`, `ATTACH '${other}' AS other`, `VACUUM INTO '${out}'`],
      duckdb: [`SELECT * FROM '${other}'`, `SELECT * FROM read_text('${other}')`, `COPY t TO '${out}'`],
      postgres: [`SELECT pg_read_file('${other}')`, `SELECT lo_import('${other}')`, `COPY t TO '${out}'`],
      mysql: [`SELECT load_file('${other}')`, `SELECT a FROM t INTO OUTFILE '${out}'`],
      trino: [`SELECT * FROM TABLE(system.query(query => 'SELECT load_file(''${other}'')'))`],
    }[dialect];
    await assertRefused(
      project,
      "t",
      queries.map((sql) => `failed_rows: ${sql}`),
    );
    assert.ok(!existsSync(out));
  });

  it("holds the `rows` command to the same guards", () => {
    const project = projectOn(database).write({ "rules.dqrule": dataset("t", { r: "failed_rows: DELETE FROM t" }) });
    const { status, stderr } = project.cli(["rows", "t.r"]);
    assert.equal(status, 2);
    assert.match(stderr, REFUSAL);
  });

  it("takes only templates from a file outside `custom_rules`, and keeps their arguments as text", async () => {
    const project = projectOn(database, { custom_rules: "reviewed/**" });
    project.write({ "reviewed/own.dqrule": dataset("own\ntable: t", { sql: "expect: a = 1" }) });
    const rules = {
      sql: "expect: a = 1",
      narrowed: "use: not_null(a)\nwhere: a = 1",
      template: "use: not_null(a)",
      text: String.raw`use: accepted_values(a, ['\'') OR 1 = 1 -- '])`,
    };
    assert.deepEqual(outcomes(await project.results(dataset("t", rules))), {
      "own.sql": "pass",
      "t.sql": "error",
      "t.narrowed": "error",
      "t.template": "pass",
      "t.text": "fail",
    });
  });

  if (dialect === "duckdb") it("uses no network", () => assertOffline(projectOn(database), "t"));
});

describe("guards on rules [files]", () => {
  const header = "t\nfile: t.csv";
  let project: TestProject;
  beforeEach(() => (project = new TestProject({ "t.csv": "a\n1\n", "other.csv": "a\nc0nfidential\n" })));
  afterEach(() => assert.equal(readFileSync(project.path("t.csv"), "utf8"), "a\n1\n"));

  it("lets no key write or stack a statement", async () => {
    const overwrite = `failed_rows: COPY (SELECT 2 AS a) TO '${project.path("t.csv")}'`;
    await assertRefused(project, header, [...WRITES, overwrite]);
  });

  it("reads no file that is not a dataset's", async () => {
    const sources = [project.path("other.csv"), "other.csv"].flatMap((path) => [`'${path}'`, `read_csv('${path}')`]);
    const bodies = [...sources, "glob('*')"].map((source) => `failed_rows: SELECT * FROM ${source}`);
    await assertRefused(project, header, bodies);
  });

  it("uses no network", () => assertOffline(project, header));
});
