import { once } from "node:events";
import type { Socket } from "node:net";
import { Connection, type Client } from "pg";
import type { RowBatch, ServerSpec } from "../engine";
import type { Request, Session } from "../server/driver";
import { lostError } from "../server/network";
import { atMost } from "../server/pool";
import { RowQueue } from "../server/row-queue";
import { isFatal, loginError, queryError } from "./errors";
import { Exchange } from "./exchange";
import { settingsStatement } from "./settings";
import type { Target } from "./target";
import { CELL_WRITERS, type TypeNames } from "./types";

const CANCEL_WAIT_MS = 3_000;
const GOODBYE_WAIT_MS = 200;

/** The parts of pg that its declarations leave out. */
interface Backend {
  readonly processID: number | null;
  readonly secretKey: number | null;
}
interface CancelConnection extends Connection {
  connect(portOrPath: number | string, host?: string): void;
  cancel(processID: number, secretKey: number | null): void;
}

export class PostgresSession implements Session {
  state: Session["state"] = "unanswered";
  private readonly client: Client;
  private isConnected = false;
  private isBusy = false;

  constructor(
    private readonly spec: ServerSpec,
    private readonly target: Target,
    private readonly types: TypeNames,
  ) {
    this.client = target.newClient();
    // A query in flight hears of the error by itself.
    this.client.on("error", () => {
      if (this.state === "ready") this.state = "spent";
    });
  }

  private get socket(): Socket {
    return this.client.connection.stream as Socket;
  }

  async *run(request: Request): AsyncGenerator<RowBatch> {
    const { address } = this.target;
    this.state = "unanswered";
    if (!this.isConnected) {
      await this.client.connect().catch((error) => Promise.reject(loginError(error, address, this.spec)));
      this.isConnected = true;
    }
    await this.types.load(this.client).catch((error) => Promise.reject(queryError(error, "", false, address)));

    const queue = new RowQueue(this.socket);
    let writers: (readonly [number, (text: string) => string])[] = [];
    const finish = (state: Session["state"], error?: Error): void => {
      this.isBusy = false;
      this.state = state;
      queue.end(error && queryError(error, request.sql, exchange.isDescribed, address));
    };
    const exchange = new Exchange(settingsStatement(this.spec, request.settings), request, {
      answered: () => (this.state = "running"),
      columns: (fields) => {
        queue.columns = fields.map((field) => this.types.column(field));
        writers = queue.columns.flatMap(({ kind }, at) =>
          CELL_WRITERS[kind] ? [[at, CELL_WRITERS[kind]] as const] : [],
        );
      },
      row: (cells) => {
        for (const [at, write] of writers) if (cells[at] !== null) cells[at] = write(cells[at]!);
        queue.push(cells);
      },
      end: (error) => {
        if (!error) return finish("ready");
        // The backend may outlive a broken link, so the session stays busy and `end` cancels its query.
        if (isFatal(error)) return queue.end(queryError(error, request.sql, true, address));
        this.socket.resume();
        void this.client.query("ROLLBACK").then(
          () => finish("ready", error),
          () => finish("spent", error),
        );
      },
    });
    if (this.socket.destroyed) throw lostError(address);
    this.isBusy = true;
    this.client.query(exchange);
    yield* queue.batches();
  }

  setIdle(idle: boolean): void {
    if (idle) this.socket.unref();
    else this.socket.ref();
  }

  async end(): Promise<void> {
    // A pooler forgets the key when the client leaves, so the cancel goes first.
    if (this.isBusy) await this.cancel();
    else if (this.isConnected) await atMost(GOODBYE_WAIT_MS, this.client.end());
    this.socket.destroy();
  }

  private async cancel(): Promise<void> {
    const { processID, secretKey } = this.client as unknown as Backend;
    if (processID === null) return;
    const { host, port } = this.target.address;
    const connection = new Connection() as CancelConnection;
    connection.on("error", () => connection.stream.destroy());
    connection.on("connect", () => connection.cancel(processID, secretKey));
    if (host.startsWith("/")) connection.connect(`${host}/.s.PGSQL.${port}`);
    // One name can stand for several servers.
    else connection.connect(port, this.socket.remoteAddress ?? host);
    await atMost(
      CANCEL_WAIT_MS,
      once(connection, "end").catch(() => {}),
    );
    connection.stream.destroy();
  }
}
