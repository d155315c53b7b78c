import type { Filing, SeriesId } from "../../history/format";
import type { HistoryStore } from "../../history/store";
import { LIMITS } from "../../limits";
import type { DataDate } from "../../time/dates";

/**
 * The series of one measure under each spelling of its names. A note beside the samples lists them, so the link is
 * found wherever the history is, whichever editor made the rename.
 */
export class Lineage {
  /** As earlier runs left it, the latest first. */
  private readonly recorded: readonly Filing[];
  private all: readonly Filing[];

  constructor(
    private readonly store: HistoryStore,
    readonly id: SeriesId,
  ) {
    this.all = this.recorded = latestNote(store, id);
  }

  besides(own: SeriesId): Filing[] {
    return this.recorded.filter((other) => !isSame(own, other));
  }

  note({ scope, series, inherited }: Filing, date: DataDate): void {
    const own = { scope, series, inherited };
    this.all = [own, ...this.all.filter((other) => !isSame(own, other))];
    this.store.add(this.id, date, { filed: this.all });
  }
}

function latestNote(store: HistoryStore, id: SeriesId): readonly Filing[] {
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
