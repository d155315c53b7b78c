import type { FieldPacket, QueryError } from "mysql2";
import { once } from "node:events";
import { codeTokens, isSymbol } from "../../sql/tokens";
import { EngineError, type Row, type RowBatch, type ServerSpec } from "../engine";
import type { Request, Session } from "../server/driver";
import { lostError } from "../server/network";
import { atMost } from "../server/pool";
import { RowQueue } from "../server/row-queue";
import { incompleteResult, isFatal, loginError, queryError } from "./errors";
import { READ_ONLY, sessionStatement, settingsStatement } from "./settings";
import type { Link, Target } from "./target";
import { cellWriter, resultColumn } from "./types";

const KILL_WAIT_MS = 3_000;
const GOODBYE_WAIT_MS = 200;

export class MysqlSession implements Session {
  state: Session["state"] = "unanswered";
  private readonly link: Link;
  private queue?: RowQueue;
  private isSetUp = false;
  private isBusy = false;

  constructor(
    private readonly spec: ServerSpec,
    private readonly target: Target,
  ) {
    this.link = target.connect();
    this.link.connection.on("error", () => {
      if (this.state === "ready") this.state = "spent";
      this.queue?.end(lostError(target.address));
    });
  }

  async *run(request: Request): AsyncGenerator<RowBatch> {
    const { sql, settings, describeOnly } = request;
    this.state = "unanswered";
    if (!this.isSetUp) await this.setUp();
    if (settings.length > 0) {
      await this.send(settingsStatement(settings)).catch((error: QueryError) => {
        throw queryError(error, "", false, this.target.address);
      });
    }
    const queue = (this.queue = new RowQueue(this.link.connection));
    // Settings and user variables would outlive the query, so such a connection is not used again.
    const isSpent = settings.length > 0 || (sql.includes(":=") && !describeOnly);
    const finish = (error?: EngineError, spent = isSpent): void => {
      this.isBusy = false;
      this.state = spent ? "spent" : "ready";
      queue.end(error);
    };
    const fail = (error: QueryError): void => {
      const known = queryError(error, sql, !describeOnly, this.target.address);
      if (isFatal(error)) queue.end(known);
      else finish(known);
    };

    this.isBusy = true;
    // Said again, since a stored function could have undone it. The answer also tells a dead connection from a killed query.
    this.link.connection.query(READ_ONLY, (error) => {
      if (error) queue.end(lostError(this.target.address));
      else this.state = "running";
    });
    if (describeOnly) {
      this.prepare(sql, queue).then(finish, fail);
    } else {
      this.stream(sql, queue).then((incomplete) => finish(incomplete, isSpent || incomplete !== undefined), fail);
    }
    yield* queue.batches();
  }

  setIdle(idle: boolean): void {
    if (idle) this.link.socket.unref();
    else this.link.socket.ref();
  }

  async end(): Promise<void> {
    const { connection, socket } = this.link;
    if (this.isBusy) {
      this.queue?.end(lostError(this.target.address));
      // The protocol has no cancel, and the server does not notice a client that left until it has a row to send.
      const killer = this.target.connect(socket.remoteAddress);
      killer.connection.on("error", () => {});
      await atMost(KILL_WAIT_MS, new Promise((done) => killer.connection.query(`KILL ${connection.threadId}`, done)));
      await leave(killer);
    } else if (this.isSetUp) {
      await leave(this.link);
    }
    socket.destroy();
  }

  private async setUp(): Promise<void> {
    try {
      await once(this.link.connection, "connect");
      const [server] = await this.send("SELECT @@version, @@sql_mode LIMIT 1");
      await Promise.all([
        this.send(sessionStatement(server![0]!, server![1]!, this.spec.timeoutMs)),
        this.send(READ_ONLY),
      ]);
    } catch (error) {
      throw loginError(error as QueryError, this.target.address, this.spec);
    }
    this.isSetUp = true;
  }

  private send(sql: string): Promise<readonly Row[]> {
    return new Promise((resolve, reject) => {
      this.link.connection.query(sql, (error, rows) => (error ? reject(error) : resolve(rows as unknown as Row[])));
    });
  }

  private prepare(sql: string, queue: RowQueue): Promise<EngineError | undefined> {
    const { connection } = this.link;
    return new Promise((resolve, reject) => {
      connection.prepare(sql, (error, statement) => {
        if (error) return reject(error);
        queue.columns = (statement as unknown as { columns: FieldPacket[] }).columns.map(resultColumn);
        connection.unprepare(sql);
        const position = codeTokens(sql, "mysql").find((token) => isSymbol(token, "?"))?.start;
        resolve(
          position === undefined ? undefined : new EngineError("sql", "A query takes no parameters.", { position }),
        );
      });
    });
  }

  /** Resolves to an error when the server's warnings say that the rows are not the whole answer. */
  private async stream(sql: string, queue: RowQueue): Promise<EngineError | undefined> {
    let writers: ((bytes: Buffer) => string)[] = [];
    let failure: QueryError | undefined;
    this.link.connection
      .query({ sql, typeCast: false })
      .on("fields", (fields: FieldPacket[]) => {
        queue.columns = fields.map(resultColumn);
        writers = fields.map(cellWriter);
      })
      .on("result", (row) =>
        queue.push((row as unknown as (Buffer | null)[]).map((cell, at) => cell && writers[at]!(cell))),
      )
      .on("error", (error) => (failure = error));
    const warnings = await this.send("SHOW WARNINGS").catch((error) =>
      Promise.reject(failure && isFatal(failure) ? failure : error),
    );
    if (failure) throw failure;
    return incompleteResult(warnings, sql);
  }
}

/** A server counts clients that leave without a word, and logs each. */
async function leave({ connection, socket }: Link): Promise<void> {
  if (!socket.destroyed) await atMost(GOODBYE_WAIT_MS, new Promise((done) => connection.end(done)));
  socket.destroy();
}
