// One scan that counts 50 conditions, through the SQLite engine and through the `sqlite3` program.
// Usage: sqlite.bench.ts [rows]
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { takeRows } from "../server/src/engines/engine";
import { openEngine } from "../server/src/engines/open";

const ROWS = Number(process.argv[2] ?? 10_000_000);
const ROUNDS = 3;

const TABLE = `CREATE TABLE orders (id INTEGER, customer INTEGER, total REAL, status TEXT, email TEXT, placed TEXT);
  WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${ROWS})
  INSERT INTO orders SELECT i, nullif(i * 7919 % 100000, 0), (i * 31 % 50000) / 100.0 - 1,
    CASE i % 4 WHEN 0 THEN 'paid' WHEN 1 THEN 'sent' WHEN 2 THEN 'open' ELSE 'lost' END,
    'user' || (i % 99991) || '@example.com', date('2026-01-01', (i % 365) || ' days') FROM n`;

const CONDITIONS = [1, 2, 3, 4, 5].flatMap((step) => [
  `${["id", "customer", "total", "status", "email"][step - 1]} IS NULL`,
  `total < ${step - 1}`,
  `total NOT BETWEEN 0 AND ${400 + step}`,
  `customer > ${99_000 + step}`,
  `id % ${step + 1} = 0 AND total > 490`,
  `status NOT IN ('paid', 'sent', 'state ${step}')`,
  `status = 'lost' AND total > ${step * 90}`,
  `length(email) < ${16 + step}`,
  `email LIKE 'user${step}%'`,
  `placed < '2026-0${step}-15'`,
]);
const SCAN = `SELECT ${CONDITIONS.map((condition) => `count(*) FILTER (WHERE ${condition})`).join(", ")} FROM orders`;

function native(path: string, sql: string): string {
  return execFileSync("sqlite3", [path], { input: sql, encoding: "utf8" }).trim();
}

/** Each call starts a process, so no round gains from the code that an earlier one compiled. */
async function ours(path: string): Promise<string> {
  const engine = await openEngine({ type: "sqlite", path, timeoutMs: 3_600_000 }, { isolate: true });
  try {
    return (await takeRows(engine.query(SCAN))).rows[0]!.join("|");
  } finally {
    await engine.close();
  }
}

async function timed(work: () => string | Promise<string>): Promise<{ counts: string; seconds: number }> {
  const started = performance.now();
  return { counts: await work(), seconds: (performance.now() - started) / 1000 };
}

async function main(): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "dqrule-bench-"));
  const path = join(folder, "orders.sqlite");
  try {
    native(path, TABLE);
    console.log(`${CONDITIONS.length} conditions, ${ROWS} rows, sqlite3 ${native(path, "SELECT sqlite_version()")}`);
    for (let round = 0; round < ROUNDS; round++) {
      const [floor, engine] = [await timed(() => native(path, SCAN)), await timed(() => ours(path))];
      assert.equal(engine.counts, floor.counts);
      const ratio = (engine.seconds / floor.seconds).toFixed(2);
      console.log(`sqlite3 ${floor.seconds.toFixed(1)} s   dqrule ${engine.seconds.toFixed(1)} s   ratio ${ratio}`);
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
}

void main();
