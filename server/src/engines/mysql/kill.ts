import { atMost } from "../../base/waiting";
import type { Row } from "../engine";
import { leave, type Link, send } from "./link";

const KILL_WAIT_MS = 3_000;
/** A balancer deals each new connection to any of its servers. */
const MOST_TRIES = 8;

/** A thread's number alone will not do: on another server behind the same address, that number is another client's. */
export interface Thread {
  readonly id: number;
  readonly server: string;
  /** The user, and the address and port that the server sees them come from. */
  readonly client: string;
}

/** Undefined when the server will not tell, or when a proxy numbers the threads in its own way. */
export async function ownThread(link: Link): Promise<Thread | undefined> {
  const id = link.connection.threadId;
  const [server, client, asker] = await lookUp(link, id).catch(() => []);
  return server && client && asker === String(id) ? { id, server, client } : undefined;
}

/** Never rejects. A query that this cannot reach ends at the time limit that its session has on the server. */
export async function kill(thread: Thread, connect: () => Link): Promise<void> {
  const giveUpAt = Date.now() + KILL_WAIT_MS;
  let isOver = false;
  for (let tries = 0; !isOver && tries < MOST_TRIES && Date.now() < giveUpAt; tries++) {
    const killer = connect();
    killer.connection.on("error", () => {});
    const attempt = async (): Promise<void> => {
      const [server, client] = await lookUp(killer, thread.id);
      isOver = server === thread.server;
      if (isOver && client === thread.client) await send(killer, `KILL ${thread.id}`);
    };
    await atMost(
      giveUpAt - Date.now(),
      attempt().catch(() => (isOver = true)),
    );
    await leave(killer);
  }
}

/** The server, the client that has the thread of that number, and the number of the thread that asks. */
async function lookUp(link: Link, id: number): Promise<Row> {
  const sql = `SELECT concat_ws(' ', @@hostname, @@port, @@server_id),
      (SELECT concat_ws(' ', user, host) FROM information_schema.processlist WHERE id = ${id}),
      concat(connection_id()) LIMIT 1`;
  return (await send(link, sql))[0] ?? [];
}
