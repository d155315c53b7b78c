import type { Catalog, Column, TableRef } from "../../language/sql/catalog";
import { Deadline } from "../deadline";
import { EngineError, takeRows, type Engine, type QueryOptions, type RowBatch, type ServerSpec } from "../engine";
import { checkQuery } from "../guard";
import type { Driver, Request, Select } from "./driver";
import { atMost, Pool } from "./pool";

/** How long a call waits for its query to be stopped. The stop itself goes on, and `close` waits for it. */
const STOP_WAIT_MS = 900;

export class ServerEngine implements Engine {
  private readonly pool = new Pool();
  private readonly calls = new Set<Deadline>();
  private opened?: Driver;

  /** The driver is made on first use, so that a bad URL fails a call and not the opening. */
  constructor(
    private readonly spec: ServerSpec,
    private readonly openDriver: (spec: ServerSpec) => Driver,
  ) {}

  async catalog(only?: TableRef, signal?: AbortSignal): Promise<Catalog> {
    const deadline = this.begin(signal);
    const select: Select = async (sql, settings = []) => (await takeRows(this.send({ sql, settings }, deadline))).rows;
    try {
      return await this.driver().catalog(select, only);
    } finally {
      this.finish(deadline);
    }
  }

  async describe(sql: string, options: QueryOptions = {}): Promise<readonly Column[]> {
    return (await takeRows(this.guarded(sql, options, true))).columns;
  }

  query(sql: string, options: QueryOptions = {}): AsyncIterable<RowBatch> {
    return this.guarded(sql, options, false);
  }

  async close(): Promise<void> {
    for (const call of this.calls) call.cancel();
    await this.pool.empty();
  }

  private driver(): Driver {
    return (this.opened ??= this.openDriver(this.spec));
  }

  private async *guarded(text: string, options: QueryOptions, describeOnly: boolean): AsyncGenerator<RowBatch> {
    const sql = checkQuery(text, this.spec.type);
    const settings = (options.settings ?? []).map(({ name, value }) => ({ name: name.toLowerCase(), value }));
    const refused = settings.find(({ name }) => !this.driver().allowedSettings.test(name));
    if (refused) {
      throw new EngineError("refused", `A rule cannot set ${refused.name}. \`set\` takes planner and memory settings.`);
    }
    const deadline = this.begin(options.signal);
    try {
      yield* this.send({ sql, settings, describeOnly }, deadline);
    } finally {
      this.finish(deadline);
    }
  }

  private async *send(request: Request, deadline: Deadline, fresh = false): AsyncGenerator<RowBatch> {
    deadline.signal.throwIfAborted();
    const reused = fresh ? undefined : this.pool.take();
    const session = reused ?? this.driver().newSession();
    // A listener, because the query must stop even while the reader is not asking for rows.
    let stopping: Promise<void> | undefined;
    const stop = (): void => void (stopping = this.pool.end(session));
    deadline.signal.addEventListener("abort", stop);
    // Rows that end a result are handed over after their session, so that the next query can have it.
    const last: RowBatch[] = [];
    let wasStale = false;
    try {
      const batches = session.run(request);
      for (;;) {
        deadline.signal.throwIfAborted();
        const next = await deadline.race(batches.next());
        if (next.done) break;
        if (session.state === "running") yield next.value;
        else last.push(next.value);
      }
    } catch (error) {
      // A connection that died while idle, as when the server restarted, is no fault of this query.
      wasStale = reused !== undefined && session.state === "unanswered";
      if (deadline.error || !wasStale) throw deadline.error ?? this.withoutPassword(error);
    } finally {
      deadline.signal.removeEventListener("abort", stop);
      await atMost(STOP_WAIT_MS, stopping ?? this.pool.release(session));
    }
    yield* wasStale ? this.send(request, deadline, true) : last;
  }

  private begin(signal: AbortSignal | undefined): Deadline {
    const deadline = new Deadline(this.spec.timeoutMs, signal);
    this.calls.add(deadline);
    return deadline;
  }

  private finish(deadline: Deadline): void {
    deadline.dispose();
    this.calls.delete(deadline);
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
