import pLimit from "p-limit";
import { cached } from "../base/text/groups";
import { oldestFirst, type Period } from "../base/time/period";
import { type Entry, entryKey, type SeriesKey } from "./format";
import { type FileFault, ScopeFiles } from "./scope-files";
import type { HistoryStore } from "./store";

const WRITES_AT_ONCE = 8;

export interface Found {
  readonly entry?: Entry;
  /** This run has added it. */
  readonly isNew?: true;
  /** A file that may hold the entry could not be read. */
  readonly fault?: FileFault;
}

/** One run's view of a store: what it has loaded, under what it has added. Nothing is written before `save`. */
export class HistoryView {
  /** The files met so far that could not be read, by their place. */
  readonly faults = new Map<string, FileFault>();
  private readonly scopes = new Map<string, ScopeFiles>();
  private readonly added = new Map<string, Map<Period, Map<string, Entry>>>();

  constructor(readonly store: HistoryStore) {}

  /** Never rejects. Each file is read once. */
  async load(scopes: readonly string[], periods: readonly Period[]): Promise<void> {
    for (const scope of scopes) await this.filesOf(scope).load(periods);
  }

  isLoaded(scopes: readonly string[], period: Period): boolean {
    return scopes.every((scope) => this.filesOf(scope).isLoaded(period));
  }

  /** The periods in which anything in these scopes was recorded, newest first. Each is loaded before it is given. */
  async *newestFirst(scopes: readonly string[], until?: Period): AsyncIterable<Period> {
    for await (const period of this.listed(scopes)) {
      if (until && period.isAfter(until)) continue;
      await this.load(scopes, [period]);
      yield period;
    }
  }

  /** What `pick` finds in the newest entry that has it, among so many periods. */
  async findNewest<Note>(key: SeriesKey, periods: number, pick: (entry: Entry) => Note): Promise<Note | undefined> {
    let left = periods;
    for await (const period of this.newestFirst([key.scope])) {
      const { entry } = this.read(key, period);
      const note = entry && pick(entry);
      if (note !== undefined || --left === 0) return note;
    }
    return undefined;
  }

  /** Throws for a period that is not loaded. */
  read(key: SeriesKey, period: Period): Found {
    const entry = this.added.get(key.scope)?.get(period)?.get(entryKey(key));
    return entry ? { entry, isNew: true } : this.filesOf(key.scope).read(entryKey(key), period);
  }

  add(key: SeriesKey, period: Period, entry: Entry): void {
    const periods = cached(this.added, key.scope, () => new Map());
    cached(periods, period, () => new Map()).set(entryKey(key), entry);
  }

  /** Writes as much as can be written, and then throws the first error. */
  async save(): Promise<void> {
    const limit = pLimit(WRITES_AT_ONCE);
    const writes = [...this.added].flatMap(([scope, periods]) =>
      [...periods].map(([period, entries]) => limit(() => this.filesOf(scope).write(period, entries))),
    );
    for (const write of await Promise.allSettled(writes)) if (write.status === "rejected") throw write.reason;
  }

  private async *listed(scopes: readonly string[]): AsyncIterable<Period> {
    const [only, another] = scopes;
    // One scope's months are listed only as far back as they are wanted.
    if (only !== undefined && another === undefined) return yield* this.filesOf(only).periods();
    const periods = new Set<Period>();
    for (const scope of scopes) for await (const period of this.filesOf(scope).periods()) periods.add(period);
    yield* [...periods].sort(oldestFirst).reverse();
  }

  private filesOf(scope: string): ScopeFiles {
    const onFault = (fault: FileFault): void => void this.faults.set(fault.place, fault);
    return cached(this.scopes, scope, () => new ScopeFiles(this.store, `history/${scope}`, onFault));
  }
}
