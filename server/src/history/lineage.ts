import type { Entry, Filing, NotedFiling, SeriesId } from "./format";
import type { HistoryStore } from "./store";
import { LIMITS } from "../base/limits";
import type { DataDate } from "../base/time/dates";

/**
 * The series of one measure under each spelling of its names. A note beside the samples lists them, so the link is
 * found wherever the history is, whichever editor made the rename.
 */
export class Lineage {
  /** As earlier runs left it, the latest first. */
  private readonly recorded: readonly NotedFiling[];
  private all: readonly NotedFiling[];

  constructor(
    private readonly store: HistoryStore,
    private readonly id: SeriesId,
    /** As an entry has it. Undefined for a measure that names no dataset or probe. */
    readonly inputs: string | undefined,
  ) {
    this.all = this.recorded = latestNote(store, id);
  }

  besides(own: SeriesId): Filing[] {
    return this.recorded.filter((other) => !isSame(own, other));
  }

  /** A series goes by the names in a measure, and one of those may have stood for something else at the time. */
  owns(entry: Entry, filing: SeriesId): boolean {
    return entry.inputs === this.inputs || (entry.inputs === undefined && this.isOriginal(filing));
  }

  note(filing: Filing, date: DataDate): void {
    const { scope, series, inherited } = filing;
    const own: NotedFiling = { scope, series, inherited, isOriginal: this.isOriginal(filing) || undefined };
    this.all = [own, ...this.all.filter((other) => !isSame(own, other))];
    this.store.add(this.id, date, { filed: this.all });
  }

  private isOriginal(filing: SeriesId): boolean {
    return this.recorded.length === 0 || this.recorded.some((other) => other.isOriginal && isSame(filing, other));
  }
}

function latestNote(store: HistoryStore, id: SeriesId): readonly NotedFiling[] {
  let datesLeft = LIMITS.baselineDays;
  for (const date of store.dates(id)) {
    const filed = store.read(id, date).entry?.filed;
    if (filed || --datesLeft === 0) return filed ?? [];
  }
  return [];
}

function isSame(one: SeriesId, other: SeriesId): boolean {
  return one.scope === other.scope && one.series === other.series;
}
