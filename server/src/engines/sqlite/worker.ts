import { parentPort, workerData } from "node:worker_threads";
import { EngineError } from "../engine";
import { failed } from "../host/remote";
import type { FromWorker, ToWorker } from "./pool";
import { Session } from "./session";
import { loadSqlite, type Sqlite } from "./wasm";

/** WebAssembly memory never shrinks, so a thread that needed this much is not kept. */
const WORN_BYTES = 128 * 1024 * 1024;

const port = parentPort!;
const post = (message: FromWorker): void => port.postMessage(message);

function serve(sqlite: Sqlite, session: Session, message: ToWorker): void {
  if (message.call === "start") return;
  if (message.call === "end") return session.end();
  try {
    post({ value: session.answer(message), isWorn: sqlite.heap().length > WORN_BYTES });
  } catch (error) {
    // Any other error unwound through SQLite, and left its memory in an unknown state.
    post({ ...failed(error), isWorn: !(error instanceof EngineError) || sqlite.heap().length > WORN_BYTES });
  }
}

let started: Promise<[Sqlite, Session]>;
port.on("message", (message: ToWorker) => {
  if (message.call === "start") {
    started = loadSqlite(message.wasm).then((sqlite) => {
      post("ready");
      return [sqlite, new Session(sqlite, workerData as string)];
    });
  }
  void started.then(([sqlite, session]) => serve(sqlite, session, message));
});
