import { UserError } from "../../base/errors";
import type { Diagnostic } from "../../base/text/location";
import { counted } from "../../base/text/prose";
import { Catalogs } from "../../catalog/catalogs";
import { Sources } from "../../catalog/sources";
import { Checker } from "../../ide/check/checker";
import { distinct } from "../../ide/diagnostics/merge";
import type { Project } from "../../language/model/types";
import { PROJECT_FILE } from "../../project/shared";
import { reportDiagnostic } from "../../run/faults";
import type { ReportedDiagnostic } from "../../run/report";
import { selectedFiles } from "../../run/selection";
import { type Opened, openProjects, shownPath } from "../open";
import { writeOutput } from "../output";
import { diagnosticLine } from "../reports/text";
import { coloursFor } from "../terminal";

interface Options {
  readonly offline?: boolean;
  readonly format: "text" | "json";
  readonly env?: string;
}

interface Checked {
  readonly root: string;
  readonly files: number;
  readonly diagnostics: readonly ReportedDiagnostic[];
}

export async function main(given: readonly string[], options: Options): Promise<number> {
  const projects: Checked[] = [];
  for (const opened of openProjects(given, options.env)) projects.push(await check(opened, options));
  const fromHere = projects.flatMap(({ root, diagnostics }) =>
    diagnostics.map((diagnostic) => ({ ...diagnostic, file: shownPath(root, diagnostic.file) })),
  );
  // Paths from the root would not tell two projects apart.
  const diagnostics = projects.length > 1 ? fromHere : projects.flatMap((project) => project.diagnostics);
  const files = projects.reduce((sum, project) => sum + project.files, 0);
  await writeOutput(
    options.format === "json" ? `${JSON.stringify({ diagnostics }, null, 2)}\n` : textOf(fromHere, files),
  );
  return diagnostics.some(({ severity }) => severity === "error") ? 2 : 0;
}

async function check({ root, project, paths }: Opened, { offline }: Options): Promise<Checked> {
  const files = selectedFiles(project, { paths });
  if (files.length === 0) throw new UserError(`There is no .dqrule file under ${root}.`);
  const sources = new Sources({ root });
  const checker = new Checker(new Catalogs({ root, sourcesFor: () => (offline ? undefined : sources) }), root);
  const found = await diagnosticsOf(project, files, checker).finally(() => sources.close());
  return { root, files: files.length, diagnostics: found.map((diagnostic) => reportDiagnostic(diagnostic, project)) };
}

/** With those in other files that would stop these files' rules, such as a connection's. */
async function diagnosticsOf(project: Project, files: readonly string[], checker: Checker): Promise<Diagnostic[]> {
  const datasets = files.flatMap((file) => project.files.get(file)!.datasets);
  const used = new Set(datasets.flatMap(({ source }) => (source?.kind === "table" ? source.connection : [])));
  const connections = files.includes(PROJECT_FILE) ? [...project.connections.values()] : [...used];
  const [checked] = await Promise.all([
    Promise.all(files.map((file) => checker.checkFile(project, file))),
    ...connections.map((connection) => checker.catalogs.load(project, connection)),
  ]);
  return distinct([
    ...files.flatMap((file) => project.diagnosticsOf(file)),
    ...datasets.flatMap((dataset) => project.problemsOf(dataset)),
    ...checked.flat(),
    ...connections.flatMap((connection) => checker.faultOf(project, connection)),
  ]);
}

function textOf(diagnostics: readonly ReportedDiagnostic[], files: number): string {
  const colours = coloursFor(process.stdout.isTTY);
  const count = (severity: string): string =>
    counted(diagnostics.filter((each) => each.severity === severity).length, severity);
  const summary = diagnostics.length === 0 ? "No problems" : `\n${count("error")} and ${count("warning")}`;
  const lines = diagnostics.map((diagnostic) => diagnosticLine(diagnostic, { colours, pathOf: (file) => file }));
  return [...lines, `${summary} in ${counted(files, "file")}.\n`].join("\n");
}
