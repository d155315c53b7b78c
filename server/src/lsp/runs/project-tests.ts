import type { Dataset, FileModel, Probe, Project, Rule } from "../../model/types";
import type { LastSeen, TestFile, TestNode } from "../../protocol/runs";
import type { RuleResult } from "../../run/report";
import { cached, groupBy } from "../../text/groups";
import type { OpenProject } from "../open-project";
import { digestOf, fingerprintOf } from "./fingerprint";
import { LastOutcomes } from "./last-outcomes";
import { ownIdOf, standingOfDataset, standingOfGroup, standingOfRule } from "./standing";
import { summaryOf } from "./summary";

const byProject = new WeakMap<OpenProject, ProjectTests>();

export function testsOf(project: OpenProject): ProjectTests {
  return cached(byProject, project, () => new ProjectTests(project));
}

/** One project's datasets, rules and probes as a tree of tests, each with its last outcome. */
export class ProjectTests {
  private readonly outcomes: LastOutcomes;
  private described = new Map<string, { readonly model: FileModel; readonly file: TestFile }>();

  constructor(readonly project: OpenProject) {
    this.outcomes = new LastOutcomes(project.root);
  }

  files(): TestFile[] {
    const before = this.described;
    this.described = new Map();
    for (const [path, model] of this.project.model.files) {
      const known = before.get(path);
      this.described.set(path, known?.model === model ? known : { model, file: this.describe(path, model) });
    }
    return [...this.described.values()].map(({ file }) => file).filter(({ nodes }) => nodes!.length > 0);
  }

  /** Given a dataset, the result is its own: that it is empty, or cannot be read. */
  record(subject: Dataset | Rule | Probe, result: Pick<RuleResult, "outcome" | "date"> | RuleResult): void {
    const whole = "message" in result ? result : undefined;
    const isMember = "dataset" in subject;
    const ownSummary = whole ? (result.outcome === "error" ? "cannot be read" : "no rows") : "";
    this.outcomes.set(isMember ? subject.id : ownIdOf(subject), {
      outcome: result.outcome,
      summary: isMember && whole ? summaryOf(whole, subject) : ownSummary,
      date: result.date,
      at: Date.now(),
      hasFailedRows: Boolean(whole?.failed),
      deduction: whole?.deduction ?? 0,
      fingerprint: fingerprintOf(subject),
    });
    this.described.delete(subject.location.file);
  }

  forgetOwnResult(dataset: Dataset): void {
    this.outcomes.set(ownIdOf(dataset), undefined);
    this.described.delete(dataset.location.file);
  }

  lastOf(subject: Rule | Probe): LastSeen | undefined {
    return standingOfRule(subject, this.outcomes);
  }

  standingOf(dataset: Dataset): LastSeen | undefined {
    return standingOfDataset(dataset, this.outcomes);
  }

  save({ datasets }: Project): Promise<void> {
    const ids = new Set(
      datasets.flatMap((each) => [ownIdOf(each), ...[...each.rules, ...each.probes].map(({ id }) => id)]),
    );
    return this.outcomes.save((id) => ids.has(id));
  }

  private describe(path: string, { datasets }: FileModel): TestFile {
    const [root, uri] = [this.project.uri, this.project.uriOf(path)];
    const nodes = datasets.flatMap((dataset) => (dataset.standalone ? this.membersOf(dataset) : this.nodeOf(dataset)));
    return { root, uri, nodes, hash: digestOf([root, uri, nodes]) };
  }

  private nodeOf(dataset: Dataset): TestNode {
    const { name, block } = dataset;
    const range = this.project.rangeOf(block.location);
    return {
      kind: "dataset",
      id: name,
      label: name,
      range,
      children: this.membersOf(dataset),
      last: this.standingOf(dataset),
    };
  }

  private membersOf(dataset: Dataset): TestNode[] {
    const blocks = [...groupBy([...dataset.rules, ...dataset.probes], ({ block }) => block)];
    return blocks
      .sort(([a], [b]) => a.location.start - b.location.start)
      .map(([block, members]) => {
        const range = this.project.rangeOf(block.location);
        const first = members[0]!;
        if (!("measure" in first) || !first.eachColumn)
          return { ...this.leafOf(first, first.title ?? first.name), range };
        const rules = members as Rule[];
        const id = dataset.standalone ? first.name : `${dataset.name}.${first.name}`;
        const children = rules.map((rule) => this.leafOf(rule, rule.eachColumn!.text));
        return { kind: "each", id, label: first.name, range, children, last: standingOfGroup(rules, this.outcomes) };
      });
  }

  private leafOf(subject: Rule | Probe, label: string): TestNode {
    const kind = "measure" in subject ? "rule" : "probe";
    return { kind, id: subject.id, label, children: [], last: this.lastOf(subject) };
  }
}
