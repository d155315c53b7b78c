import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { DuckDBInstance } from "@duckdb/node-api";
import { onDuckdb } from "../support/admin";
import { writeParquetHidingNaN } from "../support/parquet";
import { TestProject } from "../support/project";
import { dataset, resultsIn } from "./rule-support";

/** Builds the database from within a folder, as dbt does. */
async function build(folder: string, sql: string): Promise<void> {
  const start = process.cwd();
  process.chdir(folder);
  const instance = await DuckDBInstance.create("dev.duckdb");
  try {
    const connection = await instance.connect();
    await connection.run(sql).finally(() => connection.closeSync());
  } finally {
    instance.closeSync();
    process.chdir(start);
  }
}

const totals = (views: readonly string[]) =>
  views.map((view) => dataset(view, { total: "metric: sum(n)\nfail: > 100" })).join("");

for (const folder of [".", "dbt"]) {
  describe(`views over files, in a DuckDB database in ${folder}/`, () => {
    const outside = new TestProject({ "other.csv": "n\n424242\n" });
    const project = new TestProject({
      "project.dqrule": `connection db\n  type: duckdb\n  path: ${folder}/dev.duckdb\n`,
      [`${folder}/.env`]: "n\n424242\n",
      [`${folder}/unnamed.csv`]: "n\n424242\n",
      [`${folder}/mixed/own.csv`]: "n\n1\n",
      [`${folder}/data/notes.md`]: "",
    });
    const path = (name: string) => project.path(`${folder}/${name}`);

    before(async () => {
      symlinkSync(outside.path("other.csv"), path("mixed/link.csv"));
      symlinkSync(path(".env"), path("settings.csv"));
      await onDuckdb(
        ":memory:",
        `COPY (SELECT 1 AS n) TO '${path("data/a.parquet")}'; COPY (SELECT 2 AS n) TO '${path("data/b.parquet")}'`,
      );
      await build(
        path(""),
        `CREATE VIEW relative AS SELECT * FROM read_parquet('data/a.parquet', union_by_name = false);
        CREATE VIEW absolute AS SELECT * FROM '${path("data/b.parquet")}';
        CREATE VIEW globbed AS SELECT * FROM read_parquet(['./data/*.parquet']);
        CREATE VIEW layered AS SELECT n * 10 AS n FROM globbed;
        CREATE VIEW elsewhere AS SELECT * FROM '${outside.path("other.csv")}';
        CREATE VIEW linked AS SELECT * FROM 'mixed/*.csv';
        CREATE VIEW secrets AS SELECT * FROM read_csv('.env');
        CREATE VIEW linked_secrets AS SELECT * FROM 'settings.csv';`,
      );
    });

    it("reads those under the project, from any working folder", async () => {
      const rules = totals(["relative", "absolute", "globbed", "layered"]);
      const fromRoot = resultsIn(project.write({ "rules.dqrule": rules }).cli(["run", "--format", "json"]).stdout);
      for (const results of [fromRoot, await project.results(rules)]) {
        assert.deepEqual(
          Object.values(results).map(({ value, message }) => value ?? message),
          ["1", "2", "3", "30"],
        );
      }
    });

    it("reads no file outside it, no .env, and none that only a rule names", async () => {
      const own = dataset("relative", { own: `expect: n < (SELECT max(n) FROM '${path("unnamed.csv")}')` });
      const results = Object.values(
        await project.results(totals(["elsewhere", "linked", "secrets", "linked_secrets"]) + own),
      );
      assert.equal(results.length, 5);
      for (const { outcome, message } of results) {
        assert.equal(outcome, "error");
        assert.match(message, /reads only its source/);
      }
    });
  });
}

describe("a file dataset that is a link to .env", () => {
  it("is refused", async () => {
    const project = new TestProject({ ".env": "A=1\nB=2\n" });
    symlinkSync(project.path(".env"), project.path("settings.csv"));
    const results = await project.results(dataset("t\nfile: settings.csv", { any: "forbid: true" }));
    assert.match(results["t.any"]!.message, /holds secrets/);
  });
});

describe("a DuckDB view over Parquet", () => {
  it("shows a NaN that the file's statistics leave out", async () => {
    const project = new TestProject({ "project.dqrule": "connection db\n  type: duckdb\n  path: dev.duckdb\n" });
    await writeParquetHidingNaN(project.path("a.parquet"));
    await build(project.root, "CREATE VIEW v AS SELECT * FROM 'a.parquet'");
    const { results } = await project.write({ "rules.dqrule": dataset("v", { r: "use: in_range(x, 0, 10)" }) }).run();
    assert.equal(results[0]!.message, "1 of 3 rows fails");
  });
});
