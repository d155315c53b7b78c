import assert from "node:assert/strict";
import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { EngineError, takeRows, type Engine } from "../../server/src/engines/engine";
import { openEngine } from "../../server/src/engines/open";

export const numbers = (last: number) =>
  `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${last})`;
export const ENDLESS_ROWS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n";
export const ENDLESS = `SELECT count(*) FROM (${ENDLESS_ROWS})`;
/** Makes a file too large to be read on the calling thread. */
export const BALLAST = "CREATE TABLE ballast AS SELECT zeroblob(3000000) AS bytes;";

/** Runs SQL in the `sqlite3` program. */
export function sqlite3(path: string, sql: string) {
  return execFileSync("sqlite3", ["-bail", path], { input: sql, encoding: "utf8" }).trim();
}

/** A `sqlite3` program that keeps its connection open. */
export class Writer {
  private readonly process;
  private readonly lines;
  private readonly exited;

  constructor(path: string) {
    this.process = spawn("sqlite3", ["-bail", path], { stdio: ["pipe", "pipe", "inherit"] });
    this.process.stdin.on("error", () => undefined);
    this.lines = createInterface(this.process.stdout)[Symbol.asyncIterator]();
    this.exited = once(this.process, "exit");
  }

  /** Does not wait. */
  send(sql: string) {
    this.process.stdin.write(`${sql}\n`);
  }

  async run(sql: string) {
    this.send(`${sql}\n.print finished`);
    for (let line = await this.lines.next(); line.value !== "finished"; line = await this.lines.next()) {
      assert.ok(!line.done, "sqlite3 ended early");
    }
  }

  /** Leaves its log or journal behind. */
  async crash() {
    this.process.kill("SIGKILL");
    await this.exited;
  }
}

/** Gives each test a folder, and afterwards ends the engines and writers that it made. */
export function useSandbox() {
  let folder: string;
  const cleanups: (() => unknown)[] = [];
  /** The engine processes that the test has started so far. */
  const hosts = () => spawned.filter(({ spawnargs }) => spawnargs.at(-1)!.endsWith("engine-host.js"));
  const spawned: ChildProcess[] = [];
  const onSpawn = (message: unknown) => spawned.push((message as { process: ChildProcess }).process);
  beforeEach(() => {
    folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "dqrule-sqlite-")));
    spawned.length = 0;
    subscribe("child_process", onSpawn);
  });
  afterEach(async () => {
    unsubscribe("child_process", onSpawn);
    for (const cleanup of cleanups.splice(0)) await cleanup();
    fs.rmSync(folder, { recursive: true });
  });
  const path = (name = "data.sqlite") => join(folder, name);
  const open = async ({ name = "data.sqlite", isolate = false, timeoutMs = 50_000 } = {}) => {
    const engine = await openEngine({ type: "sqlite", path: path(name), timeoutMs }, { isolate });
    cleanups.push(() => engine.close());
    return engine;
  };
  return {
    path,
    open,
    hosts,
    create(sql: string, options?: Parameters<typeof open>[0]) {
      sqlite3(path(options?.name), sql);
      return open(options);
    },
    writer() {
      const writer = new Writer(path());
      cleanups.push(() => writer.crash());
      return writer;
    },
  };
}

/** Gives a database a hole up to `bytes`, so that SQLite puts every later page beyond it. The hole takes no disk. */
export function growSparsely(path: string, bytes: number) {
  const PAGE_COUNT_AT = 28;
  const pageCount = Buffer.alloc(4);
  pageCount.writeUInt32BE(bytes / Number(sqlite3(path, "PRAGMA page_size")));
  overwrite(path, PAGE_COUNT_AT, pageCount);
  fs.truncateSync(path, bytes);
}

export function overwrite(path: string, position: number, bytes: Buffer) {
  const file = fs.openSync(path, "r+");
  fs.writeSync(file, bytes, 0, bytes.length, position);
  fs.closeSync(file);
}

export async function rows(engine: Engine, sql: string, signal?: AbortSignal) {
  return (await takeRows(engine.query(sql, { signal }))).rows;
}

export async function value(engine: Engine, sql: string) {
  return (await rows(engine, sql))[0]![0];
}

export async function failure(call: Promise<unknown>) {
  const error = await call.then(
    (result) => assert.fail(`expected an error, got ${JSON.stringify(result).slice(0, 200)}`),
    (thrown: unknown) => thrown,
  );
  assert.ok(error instanceof EngineError, String(error));
  return error;
}

export async function until(condition: () => unknown) {
  const giveUp = Date.now() + 50_000;
  while (!condition()) {
    assert.ok(Date.now() < giveUp, `never true: ${condition}`);
    await sleep(10);
  }
}

/** For tests that look at a process from outside, which only Linux lets them do. */
export const itOnLinux = process.platform === "linux" ? it : it.skip;

export function openFiles(pid: number) {
  return fs.readdirSync(`/proc/${pid}/fd`).flatMap((descriptor) => {
    try {
      return [fs.readlinkSync(`/proc/${pid}/fd/${descriptor}`)];
    } catch {
      return [];
    }
  });
}

export function statusOf(pid: number, field: "VmRSS" | "Threads" | "State") {
  return new RegExp(`^${field}:\\s+(\\w+)`, "m").exec(fs.readFileSync(`/proc/${pid}/status`, "utf8"))![1]!;
}
