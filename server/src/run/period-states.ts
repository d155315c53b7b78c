import { digest, type Entry } from "../history/format";
import type { Rule } from "../language/model/types";
import { cached } from "../base/text/groups";
import { addDays, type DataDate, datesFrom } from "../base/time/dates";
import { hasRowsBefore } from "./partition";
import type { DatasetReader } from "./reader";
import { isDated as hasDatedPath, relationOf } from "../catalog/specs";

/** A condition or a dated path cannot be asked for its oldest day, so a day counts as that after so many with no rows. */
const EMPTY_DAYS_BEFORE_OLDEST = 35;

/** What shows whether a day's data has changed since it was measured. */
export interface PeriodState {
  readonly rows: number;
  /** For dated files, a digest of their names, sizes and times. */
  readonly files?: string;
}

/** The days of a partitioned dataset as they are now. Counts that are asked for together share a grouped query. */
export class Periods {
  private readonly states = new Map<DataDate, Promise<PeriodState>>();
  private readonly listings = new Map<DataDate, Promise<string | null>>();
  private readonly earlierRows = new Map<DataDate, Promise<boolean>>();
  /** The table is known to have no rows before this date. */
  private start: DataDate = "";

  constructor(
    private readonly reader: DatasetReader,
    /** A `set` may hide rows, as under row-level security. */
    private readonly settings: Rule["settings"],
  ) {}

  state(date: DataDate): Promise<PeriodState> {
    return cached(this.states, date, async () => {
      const listing = hasDatedPath(this.reader.dataset) ? this.filesOn(date) : undefined;
      const [rows, files] = await Promise.all([this.reader.count(date, this.settings), listing]);
      return { rows, files: files ?? undefined };
    });
  }

  /** As `state`. Each date of dated files takes an engine of its own, so those are read only when they have changed. */
  async earlierState(date: DataDate, recorded?: Entry): Promise<PeriodState> {
    if (date < this.start) return { rows: 0 };
    if (hasDatedPath(this.reader.dataset)) {
      const files = await this.filesOn(date);
      if (files === null) return { rows: 0 };
      if (files === recorded?.files && recorded.rows !== undefined) return { rows: recorded.rows, files };
    }
    return this.state(date);
  }

  /** Of some days that have lost rows, those that a retention policy explains: the table has no rows before them. */
  async expiredAmong(shrunk: readonly DataDate[]): Promise<Set<DataDate>> {
    const newestFirst = shrunk.toSorted().reverse();
    for (const [index, date] of newestFirst.entries()) {
      if (!(await this.hasRowsBefore(date))) return new Set(newestFirst.slice(index));
    }
    return new Set();
  }

  /** Where one query can show that the table starts after a date, that spares counting each earlier day. */
  async lookForStart(date: DataDate): Promise<void> {
    if (this.hasPartitionColumn && date > this.start) await this.hasRowsBefore(date);
  }

  private get hasPartitionColumn(): boolean {
    const { dataset } = this.reader;
    return dataset.partition?.kind === "column" && !hasDatedPath(dataset);
  }

  private hasRowsBefore(date: DataDate): Promise<boolean> {
    return cached(this.earlierRows, date, async () => {
      if (this.hasPartitionColumn) {
        const hasRows = await hasRowsBefore(await this.reader.reading(date, undefined, this.settings));
        if (!hasRows && date > this.start) this.start = date;
        return hasRows;
      }
      const isFilled = async (day: DataDate): Promise<boolean> =>
        hasDatedPath(this.reader.dataset) ? (await this.filesOn(day)) !== null : (await this.state(day)).rows > 0;
      const days = datesFrom(addDays(date, -EMPTY_DAYS_BEFORE_OLDEST), addDays(date, -1));
      return (await Promise.all(days.map(isFilled))).includes(true);
    });
  }

  /** Null when the date has no file. */
  private filesOn(date: DataDate): Promise<string | null> {
    return cached(this.listings, date, async () => {
      const { locate } = await import("../engines/files/locate");
      const { dataset, session } = this.reader;
      const files = relationOf(dataset, date).flatMap((relation) => locate(session.sources.root, relation).files);
      if (files.length === 0) return null;
      return digest(files.map(({ label, stats }) => `${label} ${stats.size} ${stats.mtimeNs}`).join("\n"));
    });
  }
}

/** How many rows a day had when it was recorded. The first release kept no count, but some of its values are one. */
export function recordedRows({ where, scope, measure }: Rule, entry: Entry): number | undefined {
  if (entry.rows !== undefined) return entry.rows;
  if (entry.empty) return 0;
  if (where || scope === "table") return undefined;
  return entry.unit === "rows" ? Number(entry.value) : measure?.kind === "predicate" ? entry.tested : undefined;
}
