import type { Period } from "../base/time/period";
import type { Group } from "../judge/types";
import type { Entry, Filing } from "./format";
import type { Lineage } from "./lineage";
import type { Found, HistoryView } from "./view";

/** What one rule or probe has measured, period by period, under its present names and its earlier ones. */
export class Series {
  /** Where the same measure was filed while a dataset, a probe or an alias in it had another name. */
  readonly formerFilings: readonly Filing[];
  private readonly scopes: readonly string[];

  constructor(
    readonly view: HistoryView,
    readonly filing: Filing,
    /** As `Entry.schema`. */
    private readonly schema: string,
    /** Undefined for a measure that no rename can change. */
    private readonly lineage: Lineage | undefined,
  ) {
    this.formerFilings = lineage?.besides(filing) ?? [];
    this.scopes = [...new Set([filing, ...this.formerFilings].map(({ scope }) => scope))];
  }

  load(periods: readonly Period[]): Promise<void> {
    return this.view.load(this.scopes, periods);
  }

  isLoaded(period: Period): boolean {
    return this.view.isLoaded(this.scopes, period);
  }

  /** The periods in which its dataset recorded anything, newest first. Each is loaded before it is given. */
  newestFirst(until?: Period): AsyncIterable<Period> {
    return this.view.newestFirst(this.scopes, until);
  }

  read(period: Period, group?: Group): Found {
    const { filing: own, lineage } = this;
    for (const filing of [own, ...this.formerFilings]) {
      const found = this.readFiled(filing, period, group);
      const { entry, fault, isNew } = found;
      if (fault) return found;
      // An entry that this run adds under a former name belongs to another rule, which has that name now.
      if (!entry || (isNew && filing !== own)) continue;
      if (lineage ? lineage.owns(entry, filing) : entry.inputs === undefined) return found;
    }
    return {};
  }

  add(period: Period, entry: Entry, group?: Group): void {
    const { filing, lineage, schema } = this;
    lineage?.note(filing, period);
    this.view.add({ ...filing, group }, period, { ...entry, schema, inputs: lineage?.inputs });
  }

  private readFiled(filing: Filing, period: Period, group: Group | undefined): Found {
    const own = this.view.read(group ? { ...filing, group } : filing, period);
    if (own.entry || own.fault || !filing.inherited || group) return own;
    const shared = this.view.read(filing.inherited, period);
    return shared.entry?.schema === undefined ? shared : own;
  }
}
