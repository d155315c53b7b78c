import { DRAFT_ENDING } from "../base/replace-file";
import { settle, type Settled, unwrap } from "../base/settled";
import { cached, groupBy } from "../base/text/groups";
import { messageOf } from "../base/text/prose";
import { DAY_MS } from "../base/time/dates";
import { oldestFirst, type Period } from "../base/time/period";
import {
  decodePeriod,
  encodePeriod,
  type Entries,
  type Entry,
  parseName,
  type PeriodFile,
  UnreadableFile,
} from "./format";
import type { HistoryStore } from "./store";

/** A listed file can vanish only because another run has just replaced it, so a few tries are plenty. */
const TRIES = 20;
const DRAFT = new RegExp(`\\${DRAFT_ENDING}$`);

export interface FileFault {
  readonly place: string;
  /** A sentence that names the file. */
  readonly message: string;
}

interface Stored {
  readonly entries: Entries;
  /** The files that were read, which a new file for the period replaces. */
  readonly files: readonly PeriodFile[];
  readonly faults: readonly (FileFault & { readonly at: number })[];
}

const NOTHING: Stored = { entries: {}, files: [], faults: [] };

/** The history of one dataset scope: a folder for each month, and in it as a rule one file for each period. */
export class ScopeFiles {
  private readonly months = new Map<string, Promise<Map<Period, PeriodFile[]>>>();
  private readonly loaded = new Map<Period, Settled<Stored>>();

  constructor(
    private readonly store: HistoryStore,
    private readonly folder: string,
    /** Gains each file that is found to be unreadable, by its place. */
    private readonly met: Map<string, FileFault>,
  ) {}

  /** The periods that have a file, newest first. */
  async *periods(): AsyncIterable<Period> {
    const months = (await this.store.list(this.folder)).filter((name) => /^\d{4}-\d\d$/.test(name));
    for (const month of months.sort().reverse())
      yield* [...(await this.list(month)).keys()].sort(oldestFirst).reverse();
  }

  /** Never rejects: a folder that cannot be listed is an error only for those who `read` its periods. */
  async load(periods: readonly Period[]): Promise<void> {
    const wanted = periods.filter((period) => !this.isLoaded(period));
    for (const [month, ofMonth] of groupBy(wanted, monthOf)) {
      const listed = await settle(this.list(month));
      const loads = ofMonth.flatMap((period) => {
        if ("value" in listed && listed.value.has(period))
          return settle(this.fetch(period)).then((stored) => cached(this.loaded, period, () => stored));
        this.loaded.set(period, "error" in listed ? listed : { value: NOTHING });
        return [];
      });
      await Promise.all(loads);
    }
  }

  isLoaded(period: Period): boolean {
    return this.loaded.has(period);
  }

  /** The latest entry, or the fault of a file that may hold a later one. */
  read(key: string, period: Period): { entry?: Entry; fault?: FileFault } {
    // To take a period that is not loaded for a gap could turn a failure into "no baseline yet".
    const { entries, faults } = unwrap(this.loaded.get(period) ?? { error: new Error(`${period} is not loaded.`) });
    for (const fault of faults) this.met.set(fault.place, fault);
    const entry = entries[key];
    const fault = faults.find(({ at }) => !entry || at >= entry.at);
    return fault ? { fault } : { entry };
  }

  /**
   * Writes a file with the new entries and all that the period had, and only then removes the files it was made from.
   * Runs that do this at once each leave a file, and readers take the latest entry among them. So no lock is needed.
   */
  async write(period: Period, added: ReadonlyMap<string, Entry>): Promise<void> {
    const folder = `${this.folder}/${monthOf(period)}`;
    this.months.delete(monthOf(period));
    const { entries, files, faults } = await this.fetch(period);
    for (const fault of faults) this.met.set(fault.place, fault);
    const at = Math.max(Date.now(), ...[...files, ...faults].map((file) => file.at + 1));
    const merged = { ...entries };
    for (const [key, entry] of added) merged[key] = { ...entry, at };
    const { name, text } = encodePeriod(period, at, merged);
    await this.store.write(`${folder}/${name}`, text);
    // A file that stays, as on Windows while another run reads it, does no harm and goes with the next write.
    await Promise.allSettled([
      ...files.map((file) => this.store.remove(`${folder}/${file.name}`)),
      this.store.removeOlder(folder, DRAFT, Date.now() - DAY_MS),
    ]);
  }

  private list(month: string): Promise<Map<Period, PeriodFile[]>> {
    return cached(this.months, month, async () => {
      const names = await this.store.list(`${this.folder}/${month}`);
      const files = names.sort().flatMap((name) => parseName(name) ?? []);
      return groupBy(files, ({ period }) => period);
    });
  }

  private async fetch(period: Period, triesLeft = TRIES): Promise<Stored> {
    const parts: Entries[] = [];
    const files: PeriodFile[] = [];
    const faults: (FileFault & { at: number })[] = [];
    for (const file of (await this.list(monthOf(period))).get(period) ?? []) {
      const path = `${this.folder}/${monthOf(period)}/${file.name}`;
      try {
        const bytes = await this.store.read(path);
        if (!bytes && triesLeft > 0) {
          this.months.delete(monthOf(period));
          return await this.fetch(period, triesLeft - 1);
        }
        if (!bytes) throw new UnreadableFile("cannot be read (it is listed, but is not there)");
        parts.push(decodePeriod(file, bytes));
        files.push(file);
      } catch (error) {
        const reason = error instanceof UnreadableFile ? error.message : `cannot be read (${messageOf(error)})`;
        const place = this.store.placeOf(path);
        faults.push({ place, at: file.at, message: `The history file ${place} ${reason}.` });
      }
    }
    return { entries: parts.length > 0 ? parts.reduce(withLatest) : {}, files, faults };
  }
}

function monthOf({ day }: Period): string {
  return day.slice(0, 7);
}

function withLatest(entries: Entries, others: Entries): Entries {
  for (const [key, entry] of Object.entries(others)) {
    if (entry.at >= (entries[key]?.at ?? 0)) entries[key] = entry;
  }
  return entries;
}
