import { serveOnThread } from "../../base/children/thread";
import { EngineError } from "../engine";
import { engineErrorAsData } from "../remote";
import type { WorkerMethods } from "./pool";
import { SqliteSession } from "./session";
import { loadSqlite, type Sqlite } from "./wasm";

/** WebAssembly memory never shrinks, so a thread that needed this much is not kept. */
const MOST_KEPT_BYTES = 128 * 1024 * 1024;

let started: Promise<{ sqlite: Sqlite; session: SqliteSession }>;
let isSound = true;

const methods: WorkerMethods = {
  async start(wasm, path) {
    await (started = loadSqlite(wasm).then((sqlite) => ({ sqlite, session: new SqliteSession(sqlite, path) })));
  },
  ask: async (request) => (await started).session.answer(request),
  async end() {
    const { sqlite, session } = await started;
    if (!isSound || sqlite.heap().length > MOST_KEPT_BYTES) return false;
    session.end();
    return true;
  },
};

serveOnThread(methods, (error) => {
  // Any other error unwound through SQLite, and left its memory in an unknown state.
  isSound &&= error instanceof EngineError;
  return engineErrorAsData(error);
});
