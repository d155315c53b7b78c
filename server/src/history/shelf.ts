import { mkdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { cached, groupBy } from "../base/text/groups";
import { messageOf } from "../base/text/prose";
import { type DataDate, DAY_MS } from "../base/time/dates";
import { DRAFT_ENDING, namesIn, writeWhole } from "./folder";
import { type DayFile, decodeDay, encodeDay, type Entries, type Entry, parseName, UnreadableFile } from "./format";

/** A listed file can vanish only because another run has just replaced it, so a few tries are plenty. */
const TRIES = 20;

export interface FileFault {
  readonly path: string;
  /** A sentence that names the file. */
  readonly message: string;
}

interface Day {
  readonly entries: Entries;
  /** The files that were read, which a new file for the day replaces. */
  readonly files: readonly DayFile[];
  readonly faults: readonly (FileFault & { readonly at: number })[];
}

const NO_DAY: Day = { entries: {}, files: [], faults: [] };

/** The history of one dataset scope: a folder for each month, and in it as a rule one file for each data date. */
export class Shelf {
  private readonly months = new Map<string, Map<DataDate, DayFile[]>>();
  private readonly days = new Map<DataDate, Day>();

  constructor(
    private readonly folder: string,
    private readonly onFault: (fault: FileFault) => void,
  ) {}

  /** Newest first. */
  *dates(): Iterable<DataDate> {
    const months = namesIn(this.folder).filter((name) => /^\d{4}-\d\d$/.test(name));
    for (const month of months.sort().reverse()) yield* [...this.month(month).keys()].sort().reverse();
  }

  /** The latest entry, or the fault of a file that may hold a later one. */
  read(series: string, date: DataDate): { entry?: Entry; fault?: FileFault } {
    const { entries, faults } = cached(this.days, date, () => this.load(date));
    const entry = entries[series];
    const fault = faults.find(({ at }) => !entry || at >= entry.at);
    return fault ? { fault } : { entry };
  }

  /**
   * Writes a file with the new entries and all that the day had, and only then removes the files it was made from.
   * Runs that do this at once each leave a file, and readers take the latest entry among them. So no lock is needed.
   */
  async write(date: DataDate, added: ReadonlyMap<string, Entry>): Promise<void> {
    const folder = join(this.folder, monthOf(date));
    mkdirSync(folder, { recursive: true });
    this.months.delete(monthOf(date));
    const { entries, files, faults } = this.load(date);
    const at = Math.max(Date.now(), ...[...files, ...faults].map((file) => file.at + 1));
    const merged = { ...entries };
    for (const [series, entry] of added) merged[series] = { ...entry, at };
    const { name, text } = encodeDay(date, at, merged);
    await writeWhole(join(folder, name), text);
    for (const file of files) removeIfPossible(join(folder, file.name));
    for (const draft of namesIn(folder).filter((other) => other.endsWith(DRAFT_ENDING))) {
      const written = statSync(join(folder, draft), { throwIfNoEntry: false })?.mtimeMs;
      if (written !== undefined && written < Date.now() - DAY_MS) removeIfPossible(join(folder, draft));
    }
  }

  private month(month: string): Map<DataDate, DayFile[]> {
    return cached(this.months, month, () => {
      const files = namesIn(join(this.folder, month)).flatMap((name) => parseName(name) ?? []);
      return groupBy(
        files.sort((a, b) => (a.name < b.name ? -1 : 1)),
        ({ date }) => date,
      );
    });
  }

  private load(date: DataDate, triesLeft = TRIES): Day {
    const listed = this.month(monthOf(date)).get(date);
    if (!listed) return NO_DAY;
    const parts: Entries[] = [];
    const files: DayFile[] = [];
    const faults: (FileFault & { at: number })[] = [];
    for (const file of listed) {
      const path = join(this.folder, monthOf(date), file.name);
      try {
        parts.push(decodeDay(file, readFileSync(path)));
        files.push(file);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code === "ENOENT" && triesLeft > 0) {
          this.months.delete(monthOf(date));
          return this.load(date, triesLeft - 1);
        }
        const reason = error instanceof UnreadableFile ? error.message : `cannot be read (${messageOf(error)})`;
        faults.push({ path, at: file.at, message: `The history file ${path} ${reason}.` });
      }
    }
    faults.forEach(this.onFault);
    return { entries: parts.length > 0 ? parts.reduce(withLatest) : {}, files, faults };
  }
}

function monthOf(date: DataDate): string {
  return date.slice(0, 7);
}

function withLatest(entries: Entries, others: Entries): Entries {
  for (const [series, entry] of Object.entries(others)) {
    if (entry.at >= (entries[series]?.at ?? 0)) entries[series] = entry;
  }
  return entries;
}

/** A file that stays, as on Windows while another run reads it, does no harm and goes with the next write. */
function removeIfPossible(path: string): void {
  try {
    rmSync(path);
  } catch {
    return;
  }
}
