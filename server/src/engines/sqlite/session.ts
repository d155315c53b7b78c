import { EngineError } from "../engine";
import { checkQuery } from "../guard";
import { sqlError } from "../redact";
import type { QueryStep, RemoteRequest } from "../remote";
import { readCatalog } from "./catalog";
import { Connection, SqliteError } from "./connection";
import type { Cursor } from "./cursor";
import { BAD_PATTERN } from "./functions";
import { FileChanged, pause } from "./pages/file";
import { openPages, type Pages } from "./pages/pages";
import { prepareQuery } from "./prepare";
import { pragmasFor } from "./settings";
import { WarmedUp, warmUpCheck } from "./warm-up";
import type { Sqlite } from "./wasm";

const CODE = { outOfMemory: 7, readOnly: 8, corrupt: 11, notADatabase: 26 } as const;
const CACHE_KIB = 16_000;
const FEWEST_ATTEMPTS = 8;
const KEEP_TRYING_MS = 10_000;
const WATCH_EVERY_MS = 5;

/** Serves one call at a time. The file is open only during a call; what SQLite parsed of it lasts until it changes. */
export class SqliteSession {
  private pages: Pages | undefined;
  private connection: Connection | undefined;
  /** The state of the file that `connection` has seen, if it may serve another call. */
  private version: string | undefined;
  private cursor: Cursor | undefined;
  private watcher: NodeJS.Timeout | undefined;

  constructor(
    private readonly sqlite: Sqlite,
    private readonly path: string,
  ) {}

  answer(request: RemoteRequest): unknown {
    if (request.call === "next") return this.continueQuery();
    if (request.call === "catalog") return this.retrying([], (connection) => readCatalog(connection, request.only));
    const sql = checkQuery(request.sql, "sqlite");
    return this.retrying(pragmasFor(request.settings), (connection) => {
      this.cursor = prepareQuery(connection, sql);
      return request.call === "describe" ? this.cursor.declared : this.nextBatch();
    });
  }

  end(): void {
    this.stopWatching();
    this.cursor?.close();
    if (this.pages?.failure) this.version = undefined;
    this.pages?.close();
    this.cursor = this.pages = undefined;
  }

  stopWatching(): void {
    clearInterval(this.watcher);
    this.watcher = undefined;
  }

  close(): void {
    this.connection?.close();
  }

  private retrying(pragmas: readonly string[], work: (connection: Connection) => unknown): unknown {
    const started = Date.now();
    for (let attempt = 0; ;) {
      try {
        return this.checked(() => work(this.connect(attempt, pragmas)));
      } catch (error) {
        if (!(error instanceof FileChanged)) throw error;
        if (error instanceof WarmedUp) continue;
        if (++attempt >= FEWEST_ATTEMPTS && Date.now() - started > KEEP_TRYING_MS) {
          const advice = "Run again when its writer is quieter, or run on a copy.";
          throw new EngineError("source", `${this.path} changed during each of ${attempt} tries to read it. ${advice}`);
        }
        pause(Math.random() * Math.min(attempt * 5, 50));
      }
    }
  }

  private continueQuery(): unknown {
    try {
      return this.checked(() => this.nextBatch());
    } catch (error) {
      if (!(error instanceof FileChanged)) throw error;
      throw new EngineError("source", `${this.path} changed while its rows were being read. Run again.`);
    }
  }

  private nextBatch(): QueryStep {
    const [step, pages] = [this.cursor!.next(), this.pages!];
    pages.onProgress = undefined;
    // A writer goes on while the stream waits for its reader.
    if (!step.done && pages.watch) this.watcher ??= setInterval(pages.watch, WATCH_EVERY_MS);
    return step;
  }

  /** A page that could not be read reached SQLite as zeros, so that failure outranks any result and any other error. */
  private checked(work: () => unknown): unknown {
    try {
      const result = work();
      if (this.pages?.failure) throw this.pages.failure;
      const hasMoreRows = (result as Partial<QueryStep>).done === false;
      if (!hasMoreRows) this.end();
      return result;
    } catch (thrown) {
      const error = this.pages?.failure ?? (thrown instanceof SqliteError ? this.explained(thrown) : thrown);
      if (!(error instanceof EngineError) || error.code !== "sql") this.version = undefined;
      this.end();
      throw error;
    }
  }

  private connect(attempt: number, pragmas: readonly string[]): Connection {
    const pages = (this.pages = openPages(this.path, attempt));
    pages.onProgress = warmUpCheck();
    if (pages.version === undefined || pages.version !== this.version || pragmas.length > 0) {
      this.connection?.close();
      this.connection = new Connection(this.sqlite, pages.size, (start, end) => this.pages!.read(start, end));
      this.version = undefined;
      for (const pragma of [`PRAGMA cache_size = -${CACHE_KIB}`, ...pragmas]) this.connection.all(pragma);
      if (pragmas.length === 0) this.version = pages.version;
    }
    return this.connection!;
  }

  private explained({ code, message }: SqliteError): EngineError {
    if (code === CODE.corrupt || code === CODE.notADatabase) {
      return new EngineError("source", `${this.path} is damaged: ${message}.`);
    }
    if (code === CODE.readOnly) return new EngineError("refused", "A rule only reads, and this would write.");
    if (code === CODE.outOfMemory) return new EngineError("sql", "The query needs more than SQLite's 2 GB of memory.");
    if (!this.cursor || message.startsWith(BAD_PATTERN)) return new EngineError("sql", message);
    return sqlError(message, this.cursor.sql);
  }
}
