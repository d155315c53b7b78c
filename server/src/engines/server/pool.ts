import type { ServerSession } from "./driver";

const MOST_IDLE = 8;
// Shorter than firewalls take to forget a quiet connection, after which a query on it would hang.
const IDLE_MS = 30_000;

/** Keeps finished sessions for the next call. How many run at once is the caller's affair. */
export class Pool {
  private readonly idle = new Map<ServerSession, NodeJS.Timeout>();
  private readonly endings = new Set<Promise<void>>();

  take(): ServerSession | undefined {
    for (const [session, timer] of [...this.idle].reverse()) {
      clearTimeout(timer);
      this.idle.delete(session);
      session.setIdle(false);
      if (session.state === "ready") return session;
      void this.end(session);
    }
    return undefined;
  }

  /** Keeps the session if it can serve again, else ends it. */
  async release(session: ServerSession): Promise<void> {
    if (session.state !== "ready" || this.idle.size >= MOST_IDLE) return this.end(session);
    const expire = (): void => {
      this.idle.delete(session);
      void this.end(session);
    };
    session.setIdle(true);
    this.idle.set(session, setTimeout(expire, IDLE_MS).unref());
  }

  end(session: ServerSession): Promise<void> {
    const ending = session.end().finally(() => this.endings.delete(ending));
    this.endings.add(ending);
    return ending;
  }

  async empty(): Promise<void> {
    for (let session = this.take(); session; session = this.take()) void this.end(session);
    await Promise.all(this.endings);
  }
}
