import type { Memento } from "vscode";
import type { DatasetEntry, MeasuredMetric, ProbedMetric } from "../../../server/src/protocol/metrics";

interface Kept {
  readonly version: 1;
  readonly builtIn?: readonly string[];
  /** Only where the user differs from a probe's `show`, so that a new metric follows the probe. */
  readonly probed?: Readonly<Record<string, boolean>>;
  readonly fingerprint?: string;
  readonly at?: number;
  readonly values?: readonly MeasuredMetric[];
}

/** This user's choice of metrics for each dataset, and the built-in ones' last values. */
export class MetricStore {
  /** The least text of a column is a cell of data, so it lasts only as long as the window. */
  private readonly unsaved = new Map<string, Kept>();

  constructor(private readonly state: Memento) {}

  builtIn(dataset: DatasetEntry): readonly string[] {
    return this.read(dataset).builtIn ?? dataset.defaults;
  }

  shows(dataset: DatasetEntry, metric: ProbedMetric): boolean {
    return this.read(dataset).probed?.[nameOf(metric)] ?? metric.isShown;
  }

  valueOf(dataset: DatasetEntry, name: string): MeasuredMetric | undefined {
    const { fingerprint, values } = this.read(dataset);
    return fingerprint === dataset.fingerprint ? values?.find((value) => value.name === name) : undefined;
  }

  hasRunSince(dataset: DatasetEntry): boolean {
    return (dataset.ranAt ?? 0) > (this.read(dataset).at ?? 0);
  }

  choose(dataset: DatasetEntry, builtIn: readonly string[], toggled: readonly ProbedMetric[]): Thenable<void> {
    return this.write(dataset, {
      builtIn,
      probed: Object.fromEntries(toggled.map((metric) => [nameOf(metric), !metric.isShown])),
    });
  }

  record(dataset: DatasetEntry, values: readonly MeasuredMetric[]): Thenable<void> {
    return this.write(dataset, { fingerprint: dataset.fingerprint, at: Date.now(), values });
  }

  /** The values count as measured now. */
  confirm(dataset: DatasetEntry): Thenable<void> {
    return this.write(dataset, { at: Date.now() });
  }

  private read(dataset: DatasetEntry): Kept {
    return this.unsaved.get(keyOf(dataset)) ?? this.state.get(keyOf(dataset), { version: 1 });
  }

  private write(dataset: DatasetEntry, change: Partial<Kept>): Thenable<void> {
    const kept = { ...this.read(dataset), ...change };
    this.unsaved.set(keyOf(dataset), kept);
    return this.state.update(keyOf(dataset), { ...kept, values: kept.values?.filter(({ isNumber }) => isNumber) });
  }
}

function keyOf({ root, dataset }: DatasetEntry): string {
  return `dqrule.metrics ${root} ${dataset}`;
}

function nameOf({ probe, name }: ProbedMetric): string {
  return `${probe} ${name}`;
}
