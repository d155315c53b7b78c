import { atMost, unlessAborted } from "../../base/waiting";
import type { Catalog, Column, TableRef } from "../../language/sql/catalog";
import { type Engine, EngineError, type RowBatch, type ServerSpec, takeRows } from "../engine";
import { checkQuery } from "../guard";
import { type CallOptions, TimedEngine, type UntimedEngine } from "../timed-engine";
import type { Driver, Select, ServerQuery } from "./driver";
import { Pool } from "./pool";

/** How long a call waits for its query to be stopped. The stop itself goes on, and `close` waits for it. */
const STOP_WAIT_MS = 900;

/** The driver is made on first use, so that a bad URL fails a call and not the opening. */
export function serverEngine(spec: ServerSpec, openDriver: () => Driver): Engine {
  return new TimedEngine(spec.timeoutMs, new ServerEngine(spec, openDriver));
}

class ServerEngine implements UntimedEngine {
  private readonly pool = new Pool();
  private opened?: Driver;

  constructor(
    private readonly spec: ServerSpec,
    private readonly openDriver: () => Driver,
  ) {}

  async catalog(only: TableRef | undefined, signal: AbortSignal): Promise<Catalog> {
    const select: Select = async (sql, settings = []) => (await takeRows(this.send({ sql, settings }, signal))).rows;
    return this.driver().catalog(select, only);
  }

  async describe(sql: string, options: CallOptions): Promise<readonly Column[]> {
    return (await takeRows(this.guarded(sql, options, true))).columns;
  }

  query(sql: string, options: CallOptions): AsyncIterable<RowBatch> {
    return this.guarded(sql, options, false);
  }

  close(): Promise<void> {
    return this.pool.empty();
  }

  private driver(): Driver {
    return (this.opened ??= this.openDriver());
  }

  private async *guarded(text: string, options: CallOptions, describeOnly: boolean): AsyncGenerator<RowBatch> {
    const sql = checkQuery(text, this.spec.type);
    const settings = (options.settings ?? []).map(({ name, value }) => ({ name: name.toLowerCase(), value }));
    const refused = settings.find(({ name }) => !this.driver().allowedSettings.test(name));
    if (refused) {
      throw new EngineError("refused", `A rule cannot set ${refused.name}. \`set\` takes planner and memory settings.`);
    }
    yield* this.send({ sql, settings, describeOnly }, options.signal);
  }

  private async *send(request: ServerQuery, signal: AbortSignal, fresh = false): AsyncGenerator<RowBatch> {
    signal.throwIfAborted();
    const reused = fresh ? undefined : this.pool.take();
    const session = reused ?? this.driver().newSession();
    // A listener, because the query must stop even while the reader is not asking for rows.
    let stopping: Promise<void> | undefined;
    const stop = (): void => void (stopping = this.pool.end(session));
    signal.addEventListener("abort", stop);
    // Rows that end a result are handed over after their session, so that the next query can have it.
    const last: RowBatch[] = [];
    let wasStale = false;
    try {
      const batches = session.run(request);
      for (;;) {
        signal.throwIfAborted();
        const next = await unlessAborted(batches.next(), signal);
        if (next.done) break;
        if (session.state === "running") yield next.value;
        else last.push(next.value);
      }
    } catch (error) {
      // A connection that died while idle, as when the server restarted, is no fault of this query.
      wasStale = reused !== undefined && session.state === "unanswered";
      if (signal.aborted || !wasStale) throw this.withoutPassword(error);
    } finally {
      signal.removeEventListener("abort", stop);
      await atMost(STOP_WAIT_MS, stopping ?? this.pool.release(session));
    }
    yield* wasStale ? this.send(request, signal, true) : last;
  }

  /** A server or a proxy can echo what it was sent. A password that is also in the URL, as `postgres`, is no secret. */
  private withoutPassword(error: unknown): EngineError {
    const { password, url } = this.spec;
    const known = error instanceof EngineError ? error : new EngineError("source", "The database driver failed.");
    if (!password || url.includes(password)) return known;
    // Hiding a short password inside other words would spell it out.
    const pattern = password.replace(/[^\w]/g, "\\$&");
    const secret = new RegExp(password.length < 8 ? `(?<!\\w)${pattern}(?!\\w)` : pattern, "g");
    const { withCells } = known.details;
    const details = { ...known.details, withCells: withCells?.replace(secret, "***") };
    return known.kind === "password"
      ? known
      : new EngineError(known.kind, known.message.replace(secret, "***"), details);
  }
}
