import type { FieldPacket, QueryError } from "mysql2";
import { once } from "node:events";
import { codeTokens, isSymbol } from "../../language/sql/tokens";
import { EngineError, type RowBatch, type ServerSpec } from "../engine";
import type { ServerQuery, ServerSession } from "../server/driver";
import { lostError } from "../server/network";
import { RowQueue } from "../server/row-queue";
import type { Transport } from "../server/transports";
import { isAboutTransport, isFatal, loginError, queryError } from "./errors";
import { kill, ownThread, type Thread } from "./kill";
import { leave, type Link, send } from "./link";
import { READ_ONLY, sessionStatement, settingsStatement } from "./settings";
import type { Target } from "./target";
import { cellWriter, resultColumn } from "./types";
import { warningError } from "./warnings";

export class MysqlSession implements ServerSession {
  state: ServerSession["state"] = "unanswered";
  private link?: Link;
  private transport: Transport;
  private thread?: Thread;
  private keptWarnings = 0;
  private queue?: RowQueue;
  private isSetUp = false;
  private isBusy = false;
  private isEnded = false;

  constructor(
    private readonly spec: ServerSpec,
    private readonly target: Target,
  ) {}

  async *run(request: ServerQuery): AsyncGenerator<RowBatch> {
    const { sql, settings, describeOnly } = request;
    this.state = "unanswered";
    const link = (this.isSetUp && this.link) || (await this.setUp());
    if (settings.length > 0) {
      await send(link, settingsStatement(settings)).catch((error: QueryError) => {
        throw queryError(error, "", false, this.target.address);
      });
    }
    const queue = (this.queue = new RowQueue(link.connection));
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
    link.connection.query(READ_ONLY, (error) => {
      if (error) queue.end(lostError(this.target.address));
      else this.state = "running";
    });
    if (describeOnly) {
      this.prepare(link, sql, queue).then(finish, fail);
    } else {
      this.stream(link, sql, queue).then((error) => finish(error, isSpent || error !== undefined), fail);
    }
    yield* queue.batches();
  }

  setIdle(idle: boolean): void {
    this.link?.socket[idle ? "unref" : "ref"]();
  }

  async end(): Promise<void> {
    const { link, thread } = this;
    this.isEnded = true;
    if (!link) return;
    if (this.isBusy) {
      this.queue?.end(lostError(this.target.address));
      const peer = link.socket.remoteAddress;
      // The protocol has no cancel, and the server does not notice a client that left until it has a row to send.
      if (thread) await kill(thread, () => this.target.connect(this.transport, peer));
    } else if (this.isSetUp) {
      await leave(link);
    }
    link.socket.destroy();
  }

  private async setUp(): Promise<Link> {
    const errors = await this.target.transports.tryEach(
      (transport) => this.connect(transport),
      (error) => !this.isEnded && isAboutTransport(error as QueryError),
    );
    if (errors.length > 0 || !this.link) throw loginError(errors.at(-1) as QueryError, this.target.address, this.spec);
    this.isSetUp = true;
    return this.link;
  }

  private async connect(transport: Transport): Promise<void> {
    this.link?.socket.destroy();
    this.transport = transport;
    const link = (this.link = this.target.connect(transport));
    link.connection.on("error", () => {
      if (this.link !== link) return;
      if (this.state === "ready") this.state = "spent";
      this.queue?.end(lostError(this.target.address));
    });
    await once(link.connection, "connect");
    const [[version, sqlMode]] = (await send(link, "SELECT @@version, @@sql_mode LIMIT 1")) as [[string, string]];
    const [, , [kept], thread] = await Promise.all([
      send(link, sessionStatement(version, sqlMode, this.spec.timeoutMs)),
      send(link, READ_ONLY),
      send(link, "SELECT @@max_error_count"),
      ownThread(link),
    ]);
    this.keptWarnings = Number(kept?.[0]);
    this.thread = thread;
  }

  private prepare({ connection }: Link, sql: string, queue: RowQueue): Promise<EngineError | undefined> {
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

  /** Resolves to an error when the server's warnings say that the rows are not the right answer. */
  private async stream(link: Link, sql: string, queue: RowQueue): Promise<EngineError | undefined> {
    let writers: ((bytes: Buffer) => string)[] = [];
    let failure: QueryError | undefined;
    link.connection
      .query({ sql, typeCast: false })
      .on("fields", (fields: FieldPacket[]) => {
        queue.columns = fields.map(resultColumn);
        writers = fields.map(cellWriter);
      })
      .on("result", (row) =>
        queue.push((row as unknown as (Buffer | null)[]).map((cell, at) => cell && writers[at]!(cell))),
      )
      .on("error", (error) => (failure = error));
    const warnings = await send(link, "SHOW WARNINGS").catch((error) =>
      Promise.reject(failure && isFatal(failure) ? failure : error),
    );
    if (failure) throw failure;
    return warningError(warnings, this.keptWarnings, sql);
  }
}
