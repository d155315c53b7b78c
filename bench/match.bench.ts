// `match` between two Parquet files at two sizes, as whole processes: time should grow as the rows do, and memory not.
// Usage: match.bench.ts [rows] [csv]
import assert from "node:assert/strict";
import { onDuckdb } from "../test/support/admin";
import { TestProject } from "../test/support/project";
import { RAN, RUN } from "./peers/dqrule";
import { rounded, usageOf } from "./support/measure";

const ROWS = Number(process.argv[2] ?? 5_000_000);
const FORMAT = process.argv[3] ?? "parquet";

/** The second side is in another order and has other types. One key in `every` differs, and one is missing. */
async function measure(rows: number, every: number) {
  const project = new TestProject({
    "rules.dqrule": `dataset a\n  file: a.${FORMAT}\n  key: id\n  rule same\n    match: b\ndataset b\n  file: b.${FORMAT}\n`,
  });
  const rest = `'user' || i || '@example.com' AS email, ['paid', 'sent', 'open'][i % 3 + 1] AS status,
    TIMESTAMP '2026-01-01' + to_seconds(i) AS placed FROM range(${rows}) t(i)`;
  await onDuckdb(
    ":memory:",
    `COPY (SELECT i AS id, (i % 50000 / 100)::DECIMAL(10, 2) AS total, ${rest}) TO '${project.path(`a.${FORMAT}`)}';
     COPY (SELECT i::INTEGER AS id, i % 50000 / 100 + (i % ${every} = 0)::INTEGER * 1000 AS total, ${rest}
       WHERE i <> 1 ORDER BY hash(i)) TO '${project.path(`b.${FORMAT}`)}'`,
  );
  const { stdout, ...usage } = await usageOf([...RUN, "--rows", "5", "--no-record"], {
    cwd: project.root,
    statuses: RAN,
  });
  const [{ failed, tested, sample, message }] = JSON.parse(stdout).results;
  assert.deepEqual([failed, tested, sample?.rows.length], [every === 1 ? rows : rows / every + 1, rows, 5], message);
  return { rows, breaks: failed, ...usage };
}

async function main() {
  const small = await measure(ROWS / 10, 1_000);
  const runs = [small, await measure(ROWS, 1_000), await measure(ROWS, 1)];
  console.table(
    runs.map(({ rows, breaks, seconds, cpuSeconds, peakMB }) => ({
      "rows a side": rows,
      breaks,
      seconds: rounded(seconds),
      "times the first": rounded(seconds / small.seconds),
      "CPU seconds": rounded(cpuSeconds),
      "peak MB": peakMB,
    })),
  );
}

void main();
