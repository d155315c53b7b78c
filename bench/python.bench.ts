// How long a script waits for `get_dataframe()`, against pandas reading the same rows from a CSV file itself.
// Usage: python.bench.ts [rows]
import assert from "node:assert/strict";
import { block, python } from "../test/measures/support";
import { onDuckdb } from "../test/support/admin";
import { TestProject } from "../test/support/project";

const ROWS = Number(process.argv[2] ?? 1_000_000);

const PROBE = `
  import time, pandas
  def process(dataset):
      start = time.perf_counter()
      ours = dataset.get_dataframe()
      middle = time.perf_counter()
      floor = pandas.read_csv("t.csv", parse_dates=["placed"])
      end = time.perf_counter()
      assert ours.equals(floor)
      return {"get_dataframe": middle - start, "read_csv": end - middle}`;

async function main() {
  const project = new TestProject({ "rules.dqrule": `dataset t\n  file: t.parquet\n${block("probe p", PROBE)}` });
  await onDuckdb(
    ":memory:",
    `CREATE TABLE t AS SELECT i AS id, (i % 50000 / 100)::DECIMAL(10, 2) AS total, 'user' || i || '@example.com' AS email,
       i % 3 = 0 AS paid, TIMESTAMP '2026-01-01' + to_seconds(i) AS placed FROM range(${ROWS}) t(i);
     COPY t TO '${project.path("t.parquet")}'; COPY t TO '${project.path("t.csv")}'`,
  );
  const { stdout } = project.cli(["run", "--format", "json", "--no-record"], { DQRULE_PYTHON: python("pandas") });
  const { results, metrics } = JSON.parse(stdout);
  assert.deepEqual(results, []);
  const [ours, floor] = metrics.map(({ value }) => Number(value));
  console.table([
    {
      rows: ROWS,
      "get_dataframe s": ours.toFixed(2),
      "read_csv s": floor.toFixed(2),
      ratio: (ours / floor).toFixed(1),
    },
  ]);
}

void main();
