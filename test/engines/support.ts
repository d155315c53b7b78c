import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { setTimeout as pause } from "node:timers/promises";
import {
  EngineError,
  takeRows,
  type Engine,
  type EngineErrorCode,
  type EngineSpec,
  type QueryOptions,
} from "../../server/src/engines/engine";
import { openEngine } from "../../server/src/engines/open";
import type { TestDatabase } from "../support/engines";

export const SERVERS = ["postgres", "mysql", "trino"] as const;

/** Gives a function that opens the database, with any changes to its spec. All are closed after each test. */
export function opener(database: TestDatabase): (changes?: object) => Promise<Engine> {
  const opened: Engine[] = [];
  afterEach(() => Promise.all(opened.splice(0).map((engine) => engine.close())));
  return async (changes = {}) => {
    const engine = await openEngine({ ...database.spec, ...changes } as EngineSpec);
    opened.push(engine);
    return engine;
  };
}

export async function rowsOf(engine: Engine, sql: string, options?: QueryOptions) {
  return (await takeRows(engine.query(sql, options))).rows;
}

export async function failure(work: Promise<unknown>, ...codes: EngineErrorCode[]): Promise<EngineError> {
  const error = await work.then(
    (value) => assert.fail(`Expected a ${codes.join(" or ")} error, got ${JSON.stringify(value)}`),
    (thrown) => thrown,
  );
  assert.ok(error instanceof EngineError, `Not an EngineError: ${error?.stack}`);
  assert.ok(codes.includes(error.code), `Expected ${codes.join(" or ")}, got ${error.code}: ${error.message}`);
  return error;
}

export async function until(what: string, condition: () => Promise<boolean> | boolean): Promise<void> {
  const giveUpAt = Date.now() + 30_000;
  while (!(await condition())) {
    assert.ok(Date.now() < giveUpAt, `Gave up waiting until ${what}`);
    await pause(50);
  }
}

export function newMarker(): string {
  return `mark_${randomBytes(6).toString("hex")}`;
}

/** Gives no row for minutes. `marker` finds it among the server's queries. */
export function slowQuery({ dialect }: TestDatabase, marker = newMarker()): string {
  if (dialect === "postgres") return `SELECT count(*) AS ${marker} FROM pg_sleep(600)`;
  if (dialect === "mysql") return `SELECT sleep(600) AS ${marker}`;
  if (dialect === "trino") return `SELECT max(comment) AS ${marker} FROM tpch.sf1000.orders`;
  return "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT 1 - i FROM n) SELECT count(*) FROM n";
}

/** The numbers from 1 to `count`, made as they are read. */
export function numbersQuery({ dialect }: TestDatabase, count: number, name = "i"): string {
  return {
    sqlite: `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${count}) SELECT i FROM n`,
    duckdb: `SELECT range + 1 FROM range(${count})`,
    postgres: `SELECT generate_series(1, ${count}) AS ${name}`,
    mysql: digitsQuery(count, name),
    trino: `SELECT sequential_number AS ${name} FROM TABLE(sequence(1, ${count}))`,
  }[dialect];
}

/** MySQL has no series, and holds all of a recursion or a hash join before it gives a row. */
function digitsQuery(count: number, name: string): string {
  const places = [...Array(String(count - 1).length).keys()];
  const digits = [...Array(10).keys()].map((digit) => `SELECT ${digit} AS d`).join(" UNION ALL ");
  const value = `1 + ${places.map((place) => `${10 ** place} * p${place}.d`).join(" + ")}`;
  return `SELECT /*+ NO_BNL() */ ${value} AS ${name} FROM ${places.map((place) => `(${digits}) p${place}`).join(", ")} WHERE ${value} <= ${count}`;
}

/** The ids of the running queries that hold `marker`, from the server's own list. */
export async function running(database: TestDatabase, marker: string): Promise<string[]> {
  // In two parts, so that this query does not find itself.
  const like = `LIKE concat('%${marker.slice(0, 3)}', '${marker.slice(3)}%')`;
  const sql = {
    postgres: `SELECT pid FROM pg_stat_activity WHERE state = 'active' AND backend_type = 'client backend' AND query ${like}`,
    mysql: `SELECT id FROM information_schema.processlist WHERE info ${like}`,
    trino: `SELECT query_id FROM system.runtime.queries WHERE state NOT IN ('FINISHED', 'FAILED') AND query ${like}`,
  }[database.dialect as (typeof SERVERS)[number]];
  return (await database.admin(sql)).map(([id]) => id!);
}

export const started = (database: TestDatabase, marker: string) =>
  until("the query runs", async () => (await running(database, marker)).length > 0);

export const ended = (database: TestDatabase, marker: string) =>
  until("the query has ended in the engine", async () => (await running(database, marker)).length === 0);

export async function kill(database: TestDatabase, marker: string): Promise<void> {
  const [id] = await running(database, marker);
  if (id === undefined) return;
  if (database.dialect === "postgres") await database.admin(`SELECT pg_terminate_backend(${id})`);
  else if (database.dialect === "mysql") await database.admin(`KILL ${id}`);
  else await database.admin(`CALL system.runtime.kill_query('${id}', 'test')`);
}

export function urlOf(database: TestDatabase, changes: Partial<URL> = {}): string {
  return Object.assign(new URL((database.spec as { url: string }).url), changes).href;
}
