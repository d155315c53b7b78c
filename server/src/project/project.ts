import { LIMITS } from "../base/limits";
import { cached } from "../base/text/groups";
import type { Diagnostic } from "../base/text/location";
import { DIALECT_NAMES } from "../dialects";
import { distinct, Findings } from "../language/model/findings";
import type { Dataset, Denoise, FileModel, Measure, Probe, Project, Rule, Template } from "../language/model/types";
import { millisecondsOf } from "../language/model/values";
import { parse } from "../language/syntax/parse";
import type { SyntaxTree } from "../language/syntax/tree";
import type { Environment } from "./connection";
import { LazyFileModel } from "./file";
import { takenMessage } from "./header";
import { DEFAULTS } from "./keys";
import { isSharedBlock, type MemoryRows, PROJECT_FILE, readShared, type Shared } from "./shared";
import { tryOut } from "./template-check";

/** A file's text, or the reason that it could not be read. */
export type FileContent = string | { readonly unreadable: string };

type Contents = ReadonlyMap<string, FileContent | SyntaxTree>;

export const TOO_LARGE: FileContent = {
  unreadable: `A rule file can be at most ${LIMITS.ruleFileBytes / 1e6} MB. Split it into several.`,
};

const NO_ENVIRONMENT: Environment = {};
const NO_ROWS: MemoryRows = new Map();

/** Builds projects from file contents, and keeps whatever has not changed since the last one. */
export class ProjectBuilder {
  private files = new Map<string, LazyFileModel>();
  private homes: ReadonlyMap<string, string> = new Map();
  private last: { shared: Shared; inputs: readonly unknown[] } | undefined;

  /** `contents` is keyed by path relative to the root. The other two are compared with the last call's by identity. */
  build(contents: Contents, environment = NO_ENVIRONMENT, memoryRows = NO_ROWS): Project {
    return this.buildInOrder(new Map([...contents].sort(([a], [b]) => (a < b ? -1 : 1))), environment, memoryRows);
  }

  /** As `build`, with the files in the order given. Of two blocks with one name, the earlier one has it. */
  buildInOrder(contents: Contents, environment = NO_ENVIRONMENT, memoryRows = NO_ROWS): Project {
    const trees = [...contents].map(([file, content]) => this.treeOf(file, content));
    const sharedTrees = trees.filter((tree) => tree.file === PROJECT_FILE || tree.blocks.some(isSharedBlock));
    const inputs = [environment, memoryRows, ...sharedTrees];
    if (
      this.last?.inputs.length !== inputs.length ||
      this.last.inputs.some((input, index) => input !== inputs[index])
    ) {
      this.last = { shared: readShared(sharedTrees, environment, memoryRows), inputs };
    }
    const { shared } = this.last;
    this.files = new Map(
      trees.map((tree) => {
        const known = this.files.get(tree.file);
        return [tree.file, known?.tree === tree && known.shared === shared ? known : new LazyFileModel(tree, shared)];
      }),
    );
    this.homes = homesOf(trees);
    return new LinkedProject(this.files, shared, this.homes);
  }

  /**
   * The last project with another text for one file, at a cost that hardly grows with the others.
   * Undefined when the change can reach other files, which takes `build`.
   */
  edit(file: string, text: string): Project | undefined {
    const known = this.files.get(file);
    if (!known || known.tree.blocks.some(isSharedBlock)) return undefined;
    const tree = this.treeOf(file, text);
    if (tree.blocks.some(isSharedBlock)) return undefined;
    if (tree !== known.tree) this.files = new Map(this.files).set(file, new LazyFileModel(tree, known.shared));
    if (namesIn(tree).join() !== namesIn(known.tree).join())
      this.homes = homesOf([...this.files.values()].map((each) => each.tree));
    return new LinkedProject(this.files, known.shared, this.homes);
  }

  /** Another builder, which starts with this one's trees. */
  fork(): ProjectBuilder {
    return Object.assign(new ProjectBuilder(), this);
  }

  private treeOf(file: string, content: FileContent | SyntaxTree): SyntaxTree {
    if (typeof content !== "string") {
      if ("blocks" in content) return content;
      const findings = new Findings();
      findings.error({ file, start: 0, end: 0 }, "unreadable-file", content.unreadable);
      return { ...parse(file, ""), errors: findings.all };
    }
    if (content.length > LIMITS.ruleFileBytes) return this.treeOf(file, TOO_LARGE);
    const known = this.files.get(file)?.tree;
    return content !== "" && known?.text === content ? known : parse(file, content);
  }
}

function namesIn({ blocks }: SyntaxTree): string[] {
  return blocks.flatMap(({ kind, name }) => (name && (kind === "dataset" || kind === "rule") ? name.text : []));
}

/** The file of the first dataset or standalone rule with each name. */
function homesOf(trees: readonly SyntaxTree[]): Map<string, string> {
  const homes = new Map<string, string>();
  for (const tree of trees) for (const name of namesIn(tree)) if (!homes.has(name)) homes.set(name, tree.file);
  return homes;
}

/** Adds the checks that span files to the files' own models. */
class LinkedProject implements Project {
  readonly connections: Project["connections"];
  readonly defaultConnection: Project["defaultConnection"];
  readonly templates: Project["templates"];
  readonly allowsCustomRules: Project["allowsCustomRules"];
  readonly allowsDenoise: Project["allowsDenoise"];
  readonly timeoutMs = millisecondsOf(DEFAULTS.connection.timeout);
  private readonly byName = new Map<FileModel, Map<string, Dataset>>();
  private allDatasets: Dataset[] | undefined;
  private allDenoise: Denoise[] | undefined;

  constructor(
    readonly files: ReadonlyMap<string, FileModel>,
    private readonly shared: Shared,
    private readonly homes: ReadonlyMap<string, string>,
  ) {
    this.connections = shared.connections;
    this.defaultConnection = shared.defaultConnection;
    this.templates = shared.templates;
    this.allowsCustomRules = shared.allowsCustomRules;
    this.allowsDenoise = shared.allowsDenoise;
  }

  get datasets(): readonly Dataset[] {
    return (this.allDatasets ??= [...this.files.values()].flatMap((file) => file.datasets));
  }

  get denoise(): readonly Denoise[] {
    return (this.allDenoise ??= [...this.files.values()].flatMap((file) =>
      file.denoise.filter(({ problems }) => problems.length === 0),
    ));
  }

  datasetNamed(name: string): Dataset | undefined {
    const file = this.files.get(this.homes.get(name) ?? "");
    if (!file) return undefined;
    const index = (): Map<string, Dataset> =>
      new Map(file.datasets.toReversed().map((dataset) => [dataset.name, dataset]));
    return cached(this.byName, file, index).get(name);
  }

  measureOf({ name }: Template): Measure | undefined {
    const { templates } = this.shared;
    const template = templates.get(name);
    return template && DIALECT_NAMES.map((dialect) => tryOut(template, templates, dialect).measure).find(Boolean);
  }

  problemsOf(subject: Dataset | Rule | Probe): readonly Diagnostic[] {
    const dataset = "dataset" in subject ? subject.dataset : subject;
    const findings = new Findings([
      ...this.shared.problems,
      ...(dataset.source?.kind === "table" ? dataset.source.connection.problems : []),
      ...dataset.problems,
      ...(subject === dataset ? [] : subject.problems),
    ]);
    this.checkName(dataset, findings);
    if ("measure" in subject) this.checkCounterpart(subject, findings);
    return findings.all;
  }

  diagnosticsOf(file: string): readonly Diagnostic[] {
    const model = this.files.get(file);
    const findings = new Findings(model?.diagnostics);
    for (const dataset of model?.datasets ?? []) {
      this.checkName(dataset, findings);
      for (const rule of dataset.rules) this.checkCounterpart(rule, findings);
    }
    return distinct(findings.all);
  }

  private checkName(dataset: Dataset, findings: Findings): void {
    const first = this.datasetNamed(dataset.name);
    if (!first || first === dataset) return;
    const message = takenMessage(first);
    const related = [{ location: first.location, message: "The first one" }];
    findings.all.push({ location: dataset.location, severity: "error", code: "repeated-name", message, related });
  }

  private checkCounterpart({ measure }: Rule, findings: Findings): void {
    if (!measure?.counterpart) return;
    const { text, location } = measure.counterpart;
    if (!this.homes.has(text))
      findings.misspelt(location, "unknown-dataset", `There is no dataset "${text}".`, text, this.homes.keys());
  }
}
