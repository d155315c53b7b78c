import { setImmediate as nextTurn } from "node:timers/promises";
import * as lsp from "vscode-languageserver";
import { type Diagnostic, distinct } from "../../base/text/location";
import { messageOf } from "../../base/text/prose";
import { connectionFaults } from "../../ide/check/checker";
import { carryOver } from "../../ide/diagnostics/merge";
import { textOf } from "../../ide/edits/change";
import type { Project } from "../../language/model/types";
import { PROJECT_FILE } from "../../workspace/project";
import type { Editor, RuleDocument } from "../editor";
import type { OpenProject } from "../open-project";
import type { ProjectView } from "../project-view";

/** What the engines said of one open document, and the model that they were asked about. */
interface Checked {
  readonly project: OpenProject;
  readonly model: Project;
  readonly diagnostics: readonly Diagnostic[];
}

const SEVERITIES = {
  error: lsp.DiagnosticSeverity.Error,
  warning: lsp.DiagnosticSeverity.Warning,
  info: lsp.DiagnosticSeverity.Information,
};
const PAUSE_MS = 250;

/** Reports on the file being typed in at once. When typing pauses, it asks the engines and reports on every file. */
export class Diagnostics {
  private readonly sent = new Map<lsp.DocumentUri, string>();
  private readonly typedIn = new Set<lsp.DocumentUri>();
  private readonly checked = new Map<lsp.DocumentUri, Checked>();
  private pause: NodeJS.Timeout | undefined;
  private round = new AbortController();

  constructor(private readonly editor: Editor) {
    editor.onDidChangeCatalogs(() => this.restart());
    editor.onDidChange(({ uri }) => {
      this.restart();
      if (uri === undefined || this.typedIn.has(uri)) return;
      if (!editor.documents.get(uri)) this.checked.delete(uri);
      this.typedIn.add(uri);
      setImmediate(() => this.publish(uri));
    });
  }

  of({ project, view: { model }, file }: RuleDocument): Diagnostic[] {
    const fromEngines = [...this.checked.values()].flatMap((checked) =>
      checked.project === project ? updated(checked, file, model) : [],
    );
    const connections = file === PROJECT_FILE ? [...model.connections.values()] : [];
    return distinct([
      ...model.diagnosticsOf(file),
      ...fromEngines,
      ...connections.flatMap((each) => connectionFaults(model, each, project.catalogs.stateOf(each))),
    ]);
  }

  private restart(): void {
    this.round.abort();
    clearTimeout(this.pause);
    this.pause = setTimeout(() => {
      const { signal } = (this.round = new AbortController());
      const jobs = [...this.editor.documents.keys().map((uri) => this.check(uri, signal)), this.publishAll(signal)];
      for (const job of jobs) job.catch((error: unknown) => this.editor.connection.console.error(messageOf(error)));
    }, PAUSE_MS);
  }

  private async check(uri: lsp.DocumentUri, signal: AbortSignal): Promise<void> {
    const document = this.editor.documentAt(uri);
    if (!document) return;
    const { project, file } = document;
    const { model } = document.view;
    if (file === PROJECT_FILE) for (const each of model.connections.values()) void project.catalogs.load(model, each);
    const diagnostics = await project.workspace.checkAgainstSources(model, file, signal);
    if (signal.aborted) return;
    const files = [...(this.checked.get(uri)?.diagnostics ?? []), ...diagnostics].map(({ location }) => location.file);
    this.checked.set(uri, { project, model, diagnostics });
    for (const each of new Set(files)) this.publish(document.view.uriOf(each));
  }

  private async publishAll(signal: AbortSignal): Promise<void> {
    const { documents, projects } = this.editor;
    const files = projects.flatMap((project) => [...project.model.files.keys()].map((file) => project.uriOf(file)));
    for (const uri of new Set([...documents.keys(), ...this.sent.keys(), ...files])) {
      if (signal.aborted) return;
      this.publish(uri);
      await nextTurn();
    }
  }

  private publish(uri: lsp.DocumentUri): void {
    const document = this.editor.documentAt(uri);
    const diagnostics = document ? this.of(document).map((each) => toLspDiagnostic(document.view, each)) : [];
    const text = JSON.stringify(diagnostics);
    if (!this.typedIn.delete(uri) && text === (this.sent.get(uri) ?? "[]")) return;
    if (diagnostics.length > 0) this.sent.set(uri, text);
    else this.sent.delete(uri);
    void this.editor.connection.sendDiagnostics({ uri, version: this.editor.documents.get(uri)?.version, diagnostics });
  }
}

/** The earlier findings in a file, moved to where they stand now. */
function updated({ model: earlier, diagnostics }: Checked, file: string, model: Project): Diagnostic[] {
  const own = diagnostics.filter(({ location }) => location.file === file);
  return earlier === model ? own : carryOver(own, textOf(earlier, file), textOf(model, file));
}

export function toLspDiagnostic(view: ProjectView, diagnostic: Diagnostic): lsp.Diagnostic {
  const { location, severity, code, message, related } = diagnostic;
  return {
    range: view.rangeOf(location),
    severity: SEVERITIES[severity],
    code,
    source: "dqrule",
    message,
    relatedInformation: related?.map((each) => ({ location: view.locationOf(each.location), message: each.message })),
  };
}
