// One fused scan of 50 conditions through the files engine, against the same query in plain DuckDB.
// Usage: npm run bench files [-- ROWS]
import { DuckDBInstance } from "@duckdb/node-api";
import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { takeRows } from "../server/src/engines/engine";
import { openEngine } from "../server/src/engines/files";

const ROWS = Number(process.argv[2] ?? 10_000_000);
const ROUNDS = 5;

const ORDERS = `
  SELECT i AS id, (hash(i) % 100000)::INT AS customer, ((hash(i + 1) % 100000) / 100)::DECIMAL(10, 2) AS amount,
    (hash(i + 2) % 20)::INT AS quantity, DATE '2026-01-01' + (hash(i + 3) % 300)::INT AS day,
    TIMESTAMP '2026-01-01' + to_seconds((hash(i + 4) % 9000000)::INT) AS paid_at,
    ['new', 'paid', 'shipped'][1 + i % 3] AS status, 'user' || hash(i) % 99999 || '@example.com' AS email,
    ['DE', 'FR', 'US', NULL][1 + (hash(i + 5) % 4)::INT] AS country
  FROM range(${ROWS}) AS numbers(i)`;

const CONDITIONS = [1, 2, 3, 4, 5].flatMap((n) => [
  `id < ${n}`,
  `customer > ${100_000 - n}`,
  `amount NOT BETWEEN ${n} AND 990`,
  `quantity * amount > ${n * 3000}`,
  `day < DATE '2026-01-0${n}'`,
  `paid_at > TIMESTAMP '2026-04-0${n}'`,
  `status NOT IN ('new', 'paid', 'other${n}')`,
  `length(email) < ${16 + n}`,
  `email NOT LIKE 'user${n}%@%'`,
  `country IS NULL OR country = 'X${n}'`,
]);
const scan = (from: string): string =>
  `SELECT count(*), ${CONDITIONS.map((condition) => `count(*) FILTER (WHERE ${condition})`).join(", ")} FROM ${from}`;

async function plain(sql: string): Promise<unknown[] | undefined> {
  const instance = await DuckDBInstance.create();
  const connection = await instance.connect();
  const [row] = (await connection.runAndReadAll(sql)).getRows();
  connection.closeSync();
  instance.closeSync();
  return row?.map(String);
}

/** As a run does it: a new engine, the catalog, then the scan. */
async function ours(root: string, path: string): Promise<unknown> {
  const relations = [{ name: "orders", kind: "file", path, dated: false } as const];
  const engine = openEngine({ type: "files", root, relations, timeoutMs: 600_000 });
  await engine.catalog({ name: "orders" });
  const { rows } = await takeRows(engine.query(scan("orders")));
  await engine.close();
  return rows[0];
}

async function timed(work: () => Promise<unknown>): Promise<{ result: unknown; wall: number; cpu: number }> {
  const [start, usage] = [performance.now(), process.cpuUsage()];
  const result = await work();
  const { user, system } = process.cpuUsage(usage);
  return { result, wall: performance.now() - start, cpu: (user + system) / 1000 };
}

const median = (values: number[]): number => values.sort((a, b) => a - b)[Math.floor(values.length / 2)]!;

async function main(): Promise<void> {
  const root = mkdtempSync(join(tmpdir(), "dqrule-bench-"));
  const table: Record<string, object> = {};
  try {
    for (const path of ["orders.csv", "orders.parquet"]) {
      const file = `'${join(root, path).replaceAll("'", "''")}'`;
      await plain(`COPY (${ORDERS}) TO ${file}`);
      const rounds = [];
      for (let round = 0; round < ROUNDS; round++) {
        const [floor, engine] = [await timed(() => plain(scan(file))), await timed(() => ours(root, path))];
        assert.deepEqual(engine.result, floor.result);
        rounds.push({ floor, engine });
      }
      table[path] = {
        "DuckDB, ms": Math.round(median(rounds.map(({ floor }) => floor.wall))),
        "dqrule, ms": Math.round(median(rounds.map(({ engine }) => engine.wall))),
        "time ratio": Number(median(rounds.map(({ floor, engine }) => engine.wall / floor.wall)).toFixed(2)),
        "CPU ratio": Number(median(rounds.map(({ floor, engine }) => engine.cpu / floor.cpu)).toFixed(2)),
      };
    }
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
  console.log(`50 conditions on ${ROWS.toLocaleString("en")} rows, median of ${ROUNDS} rounds`);
  console.table(table);
}

void main();
