import type { Engine } from "../engines/engine";
import type { Dataset, Probe, Project, Rule } from "../language/model/types";
import type { Disclosure } from "../base/text/disclosure";
import { cached } from "../base/text/groups";
import type { DataDate } from "../base/time/dates";
import { RunCatalog } from "../catalog/source-catalog";
import type { Sources } from "../catalog/sources";

export interface SessionOptions {
  /** The data dates, each in turn. Left out, each dataset has its own. */
  readonly dates?: readonly DataDate[];
  /** Stands in for the clock. */
  readonly nowMs?: number;
  readonly signal?: AbortSignal;
  /** How many failed rows a warning or a failure carries. At 0, the default, no cell of data reaches the report. */
  readonly sampleRows?: number;
  /** What each result's message may quote. Left out, it follows `sampleRows`. */
  readonly disclosure?: (subject: Dataset | Rule | Probe) => Disclosure;
  /** Told how far a rule that takes long has come, and with no text when it is done. */
  readonly onNote?: (ruleId: string, text: string | undefined) => void;
}

/** What all datasets share while a project is run once: one moment, and one reading of each catalog. */
export class Session<Options extends SessionOptions = SessionOptions> {
  readonly nowMs: number;
  private readonly catalogs = new WeakMap<Engine, RunCatalog>();

  constructor(
    readonly project: Project,
    readonly sources: Sources,
    readonly options: Options,
  ) {
    this.nowMs = options.nowMs ?? Date.now();
  }

  disclosureOf(subject: Dataset | Rule | Probe): Disclosure {
    const { disclosure, sampleRows } = this.options;
    return disclosure?.(subject) ?? (sampleRows ? "cells" : "authored");
  }

  sourceOf(dataset: Dataset, date: DataDate): { engine: Engine; catalog: RunCatalog } {
    const engine = this.sources.forDataset(this.project, dataset, date);
    const make = (): RunCatalog => new RunCatalog(engine, dataset.source?.kind === "table", this.options.signal);
    return { engine, catalog: cached(this.catalogs, engine, make) };
  }
}
