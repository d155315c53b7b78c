import type { Measurement, Sample } from "../judge/types";
import type { Rule } from "../model/types";
import type { DataDate } from "../time/dates";
import type { Run } from "./options";
import type { DatasetReader } from "./reader";

/** One dataset's earlier samples, and the recording of new ones. */
export class Baselines {
  constructor(
    readonly run: Run,
    readonly reader: DatasetReader,
  ) {}

  async samplesFor(rule: Rule, date: DataDate, measurement: Measurement): Promise<readonly Sample[]> {
    void [date, measurement];
    if (rule.judging.check === "numeric") return [];
    throw new Error("Baselines cannot be read yet.");
  }
}
