import type { Connection } from "mysql2";
import type { Socket } from "node:net";
import { atMost } from "../../base/waiting";
import type { Row } from "../engine";

const GOODBYE_WAIT_MS = 200;

export interface Link {
  readonly connection: Connection;
  readonly socket: Socket;
}

export function send({ connection }: Link, sql: string): Promise<readonly Row[]> {
  return new Promise((resolve, reject) => {
    connection.query(sql, (error, rows) => (error ? reject(error) : resolve(rows as unknown as Row[])));
  });
}

/** A server counts clients that leave without a word, and logs each. */
export async function leave({ connection, socket }: Link): Promise<void> {
  if (!socket.destroyed) await atMost(GOODBYE_WAIT_MS, new Promise((done) => connection.end(done)));
  socket.destroy();
}
