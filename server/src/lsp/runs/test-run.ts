import { contains } from "../../model/findings";
import type { Dataset, Probe, Project, Rule } from "../../model/types";
import type { RunParams, TestResult } from "../../protocol/runs";
import { placeOf } from "../../run/faults";
import type { ResultOrigin } from "../../run/options";
import type { DatasetResult, RuleResult } from "../../run/report";
import { runRules } from "../../run/run";
import { type Location, UserError } from "../../text/location";
import { matchName } from "../../text/names";
import { isDate } from "../../time/dates";
import type { ProjectTests } from "./project-tests";
import { ownIdOf } from "./standing";

const PEEK_ROWS = 20;

/** One run of some tests, on the text as it is at the start. */
export class TestRun {
  private readonly model: Project;
  /** The datasets that had a result of their own: they were empty, or could not be read. */
  private readonly answered = new Set<Dataset>();

  constructor(
    private readonly tests: ProjectTests,
    private readonly send: (result: TestResult) => void,
    private readonly sendNote: (note: string) => void,
  ) {
    this.model = tests.project.model;
  }

  /** Gives what went wrong with the history. */
  async run({ ids, date }: RunParams, signal: AbortSignal): Promise<string[]> {
    if (date !== undefined && !isDate(date)) throw new UserError(`"${date}" is not a date, as 2026-11-27.`);
    const named = ids.flatMap((id) => this.model.datasetNamed(id) ?? []);
    const report = await runRules(this.model, this.tests.project.sources, {
      selection: { ids: [...ids, ...named.map(ownIdOf)] },
      dates: date === undefined ? undefined : [date],
      sampleRows: PEEK_ROWS,
      signal,
      onProgress: ({ note }) => note && this.sendNote(note),
      // After Stop the rest come as errors, which would wipe out their last real outcomes.
      onResult: (result, origin) => signal.aborted || this.finish(result, origin),
    });
    if (!signal.aborted) for (const summary of report.datasets) this.finishDataset(summary);
    return report.diagnostics.map(({ message }) => message);
  }

  private finish(result: RuleResult, { subject, cause }: ResultOrigin): void {
    const of = subject ?? this.datasetOf(result);
    if (!("dataset" in of)) this.answered.add(of);
    this.tests.record(of, result);
    const { outcome, message, date, denoised, failed, sample, output } = result;
    const [column] = result.column && sample ? matchName(result.column, sample.columns, (name) => name) : [];
    const canDenoise = (outcome === "warn" || outcome === "fail") && !denoised;
    this.send({
      ...{ outcome, message, date, denoised, failed, column, sample, output },
      kind: !subject ? "dataset" : "measure" in subject ? "rule" : "probe",
      id: subject?.id ?? of.name,
      location: this.tests.project.locationOf(of.location, this.model),
      eachColumn: "eachColumn" in of ? of.eachColumn?.text : undefined,
      cause: cause && this.causeOf(cause, of),
      denoiseId: canDenoise ? result.id : undefined,
    });
  }

  /** A repeated name is an error, which belongs on the block that repeats it. */
  private datasetOf({ dataset, file, line }: RuleResult): Dataset {
    const named = this.model.files.get(file)!.datasets.filter(({ name }) => name === dataset);
    return named.find(({ location }) => placeOf(location, this.model).line === line)!;
  }

  private causeOf(cause: Location, subject: Dataset | Rule | Probe): TestResult["cause"] {
    if (contains(subject.block.location, cause) || !this.model.files.has(cause.file)) return undefined;
    const isInTemplate =
      "uses" in subject && subject.uses.some(({ template }) => contains(template.block.location, cause));
    const { file, line } = placeOf(cause, this.model);
    return { location: this.tests.project.locationOf(cause, this.model), place: `${file}:${line}`, isInTemplate };
  }

  private finishDataset({ name, date, score, minScore, blocks }: DatasetResult): void {
    const dataset = this.model.datasetNamed(name);
    if (!dataset || this.answered.has(dataset)) return;
    const location = this.tests.project.locationOf(dataset.location, this.model);
    const own = { kind: "dataset", id: name, date, location } as const;
    if (dataset.rules.length + dataset.probes.length === 0) {
      const outcome = dataset.active ? "pass" : "skipped";
      this.tests.record(dataset, { outcome, date });
      return this.send({ ...own, outcome, message: dataset.active ? "has rows" : "not active" });
    }
    this.tests.forgetOwnResult(dataset);
    const standing = this.tests.standingOf(dataset);
    if (standing?.isOwnFault && !standing.isStale) this.send({ ...own, outcome: "fail", message: standing.summary });
    else if (blocks) this.send({ ...own, outcome: "fail", message: `score ${score}, below ${minScore}` });
  }
}
