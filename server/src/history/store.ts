import { join } from "node:path";
import pLimit from "p-limit";
import { cached } from "../base/text/groups";
import type { DataDate } from "../base/time/dates";
import { prepareFolder } from "./folder";
import type { Entry, SeriesId } from "./format";
import { type FileFault, Shelf } from "./shelf";

const WRITES_AT_ONCE = 8;

export interface Found {
  readonly entry?: Entry;
  /** This run has added it. */
  readonly isNew?: true;
  /** A file that may hold the entry could not be read. */
  readonly fault?: FileFault;
}

/** One run's view of the history folder. Each file is read once, and nothing is written before `save`. */
export class HistoryStore {
  /** The files met so far that could not be read, by path. */
  readonly faults = new Map<string, FileFault>();
  private readonly shelves = new Map<string, Shelf>();
  private readonly added = new Map<string, Map<DataDate, Map<string, Entry>>>();

  constructor(readonly folder: string) {}

  /** The dates on which anything in the series' scope was recorded, newest first. */
  dates({ scope }: SeriesId): Iterable<DataDate> {
    return this.shelf(scope).dates();
  }

  read({ scope, series }: SeriesId, date: DataDate): Found {
    const entry = this.added.get(scope)?.get(date)?.get(series);
    return entry ? { entry, isNew: true } : this.shelf(scope).read(series, date);
  }

  add({ scope, series }: SeriesId, date: DataDate, entry: Entry): void {
    const days = cached(this.added, scope, () => new Map());
    cached(days, date, () => new Map()).set(series, entry);
  }

  /** Writes as much as can be written, and then throws the first error. */
  async save(): Promise<void> {
    if (this.added.size === 0) return;
    prepareFolder(this.folder);
    const limit = pLimit(WRITES_AT_ONCE);
    const writes = [...this.added].flatMap(([scope, days]) =>
      [...days].map(([date, entries]) => limit(() => this.shelf(scope).write(date, entries))),
    );
    for (const write of await Promise.allSettled(writes)) if (write.status === "rejected") throw write.reason;
  }

  private shelf(scope: string): Shelf {
    const onFault = (fault: FileFault): void => void this.faults.set(fault.path, fault);
    return cached(this.shelves, scope, () => new Shelf(join(this.folder, "history", scope), onFault));
  }
}
