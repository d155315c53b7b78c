import { setImmediate as nextTurn } from "node:timers/promises";
import * as lsp from "vscode-languageserver";
import type { Diagnostic } from "../../text/location";
import type { ProjectView } from "../project-view";
import type { Workspace } from "../workspace";

const SEVERITIES = {
  error: lsp.DiagnosticSeverity.Error,
  warning: lsp.DiagnosticSeverity.Warning,
  info: lsp.DiagnosticSeverity.Information,
};
const PAUSE_MS = 300;

/** Reports on the file being typed in at once, and on every other when typing pauses. */
export function registerDiagnostics(connection: lsp.Connection, workspace: Workspace): void {
  const sent = new Map<lsp.DocumentUri, string>();
  const typedIn = new Set<lsp.DocumentUri>();
  let pause: NodeJS.Timeout | undefined;
  let generation = 0;

  const publish = (uri: lsp.DocumentUri): void => {
    const document = workspace.documentAt(uri);
    const found = document?.view.model.diagnosticsOf(document.file) ?? [];
    const diagnostics = found.map((diagnostic) => toLspDiagnostic(document!.view, diagnostic));
    const text = JSON.stringify(diagnostics);
    if (!typedIn.delete(uri) && text === (sent.get(uri) ?? "[]")) return;
    if (diagnostics.length > 0) sent.set(uri, text);
    else sent.delete(uri);
    void connection.sendDiagnostics({ uri, version: workspace.documents.get(uri)?.version, diagnostics });
  };

  const publishAll = async (): Promise<void> => {
    const mine = generation;
    const files = workspace.projects.flatMap((project) => [...project.model.files.keys()].map(project.uriOf, project));
    for (const uri of new Set([...workspace.documents.keys(), ...sent.keys(), ...files])) {
      publish(uri);
      await nextTurn();
      if (mine !== generation) return;
    }
  };

  workspace.onDidChange(({ uri }) => {
    generation++;
    if (uri !== undefined && !typedIn.has(uri)) {
      typedIn.add(uri);
      setImmediate(() => publish(uri));
    }
    clearTimeout(pause);
    pause = setTimeout(() => void publishAll(), PAUSE_MS);
  });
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
