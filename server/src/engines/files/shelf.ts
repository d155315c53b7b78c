import { setTimeout } from "node:timers/promises";
import { Database } from "../duckdb/database";
import type { Session } from "../duckdb/session";
import type { FileRelation, NamedValue } from "../engine";
import type { Listing } from "./locate";
import { readRelation } from "./read";
import { literalPath, type Reading } from "./reading";

/** File times are this coarse, so a second write within it could leave the version as it was. */
const CLOCK_TICK_MS = 20;

interface Entry {
  readonly version: string;
  readonly table: string;
  readonly reading: Promise<Reading>;
  /** Of the call that is doing the reading. */
  readonly signal: AbortSignal;
}

/** An in-memory database that may read some files, with the readings that were made in it. */
export class Shelf {
  private readonly database: Promise<Database>;
  private readonly entries = new Map<FileRelation, Entry>();
  private connecting: Promise<unknown> = Promise.resolve();
  private tables = 0;

  constructor(
    readonly paths: ReadonlySet<string>,
    settings?: readonly NamedValue[],
  ) {
    const readableFiles = [...paths].flatMap((path) => [path, literalPath(path)]);
    this.database = Database.open({ readableFiles, settings });
  }

  connect(call: AbortSignal): Promise<Session> {
    const session = this.database.then((database) => database.connect(call));
    this.connecting = Promise.allSettled([this.connecting, session]).then(() => undefined);
    return session;
  }

  /** Calls that overlap share one reading, and later ones use it until a file changes. */
  async read(relation: FileRelation, listing: Listing, session: Session, call: AbortSignal): Promise<Reading> {
    for (;;) {
      const entry = this.entryFor(relation, listing, session, call);
      try {
        return await entry.reading;
      } catch (error) {
        if (this.entries.get(relation) === entry) this.entries.set(relation, { ...entry, version: "failed" });
        // The call that was reading was stopped, which is no fault of this one.
        if (error !== entry.signal.reason || call.aborted) throw error;
      }
    }
  }

  /** Sessions that are open go on working. */
  async close(): Promise<void> {
    await this.connecting;
    (await this.database.catch(() => undefined))?.close();
  }

  private entryFor(relation: FileRelation, listing: Listing, session: Session, signal: AbortSignal): Entry {
    const old = this.entries.get(relation);
    if (old?.version === listing.version) return old;
    const table = `dqrule_loaded_${++this.tables}`;
    const read = async (): Promise<Reading> => {
      if (old) await old.reading.catch(() => undefined);
      if (old) await session.run(`DROP TABLE IF EXISTS ${old.table}`);
      if (listing.files.some(({ stats }) => Math.abs(Date.now() - Number(stats.ctimeMs)) < CLOCK_TICK_MS)) {
        await setTimeout(CLOCK_TICK_MS);
      }
      return readRelation(relation, listing, { session, signal, table });
    };
    const entry = { version: listing.version, table, signal, reading: read() };
    this.entries.set(relation, entry);
    return entry;
  }
}
