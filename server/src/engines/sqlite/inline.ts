// sql.js loads this on first use. Under the changed flags below, Node could not use its cached code.
import "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";
import { distPath } from "../../base/assets";
import { EngineError } from "../engine";
import type { QueryStep, RemoteRequest } from "../remote";
import { closeAllFiles } from "./pages/file";
import { SqliteSession } from "./session";
import { loadSqlite, type Sqlite } from "./wasm";

const SMALL_FILE_BYTES = 2 * 1024 * 1024;
const LONGEST_CALL_MS = 300;
/** An empty custom section. V8 shares machine code between equal modules, and the workers' must be free to improve. */
const MARK = Buffer.from([0, 1, 0]);
/**
 * V8 would start optimizing SQLite's huge functions at once, and a process cannot exit until it has finished, which
 * takes longer than a whole small run. These hold only while this module's SQLite runs.
 */
const QUICK_START_FLAGS = "--no-wasm-dynamic-tiering --no-wasm-tier-up --wasm-lazy-validation";
const DEFAULT_FLAGS = "--wasm-dynamic-tiering --wasm-tier-up --no-wasm-lazy-validation";
const WORK = Symbol.for("dqrule.sqlite.work");

let loaded: Promise<Sqlite> | undefined;
let script: Script | undefined;
/** A call was cut off inside SQLite, whose memory is now in an unknown state. */
let isAbandoned = false;

/** Answers quick calls on a small file on this thread. With a worker, a small run takes about twice the CPU time. */
export class InlineRunner {
  private session: SqliteSession | undefined;

  constructor(private readonly path: string) {}

  /** Undefined when a worker has to take the request: it is slow, or has more than one batch of rows. */
  async tryAnswer(request: RemoteRequest, signal: AbortSignal): Promise<unknown> {
    if (isAbandoned || !this.isSmall()) return undefined;
    const sqlite = await (loaded ??= load());
    // A run of many calls must still hear Ctrl-C.
    await nextTurn();
    if (isAbandoned || signal.aborted) return undefined;
    const session = (this.session ??= new SqliteSession(sqlite, this.path));
    try {
      return withoutOptimizer(() => {
        const value = withTimeLimit(() => session.answer(request));
        session.end();
        return (value as Partial<QueryStep>).done === false ? undefined : value;
      });
    } catch (error) {
      if (error instanceof EngineError) throw error;
      isAbandoned = true;
      session.stopWatching();
      closeAllFiles();
      return undefined;
    }
  }

  close(): void {
    if (!isAbandoned && this.session) withoutOptimizer(() => this.session!.close());
    this.session = undefined;
  }

  private isSmall(): boolean {
    try {
      const sizes = ["", "-wal"].map((suffix) => statSync(this.path + suffix, { throwIfNoEntry: false })?.size ?? 0);
      return sizes.every((size) => size <= SMALL_FILE_BYTES);
    } catch {
      return false;
    }
  }
}

/** Loading takes only microtasks, so the flags are back before the next event. */
async function load(): Promise<Sqlite> {
  setFlagsFromString(QUICK_START_FLAGS);
  try {
    return await loadSqlite(new WebAssembly.Module(Buffer.concat([readFileSync(distPath("sql-wasm.wasm")), MARK])));
  } finally {
    setFlagsFromString(DEFAULT_FLAGS);
  }
}

function withoutOptimizer<Result>(work: () => Result): Result {
  setFlagsFromString(QUICK_START_FLAGS);
  try {
    return work();
  } finally {
    setFlagsFromString(DEFAULT_FLAGS);
  }
}

/** A script's time limit is the one way to stop synchronous code. A context of its own would cost milliseconds. */
function withTimeLimit(work: () => unknown): unknown {
  Reflect.set(globalThis, WORK, work);
  try {
    script ??= new Script(`globalThis[Symbol.for("${WORK.description}")]()`);
    return script.runInThisContext({ timeout: LONGEST_CALL_MS, displayErrors: false });
  } finally {
    Reflect.deleteProperty(globalThis, WORK);
  }
}
