import { UserError } from "../../base/errors";
import { counted } from "../../base/text/prose";
import { Workspace } from "../../workspace";
import { selectedFiles } from "../../workspace/project";
import { reportDiagnostic, type ReportedDiagnostic } from "../../workspace/results";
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
  const whyClosed = (): string | undefined => (offline ? "Nothing connects with --offline." : undefined);
  const found = await Workspace.during({ root, whyClosed }, (workspace) => workspace.check(project, files));
  return { root, files: files.length, diagnostics: found.map((diagnostic) => reportDiagnostic(diagnostic, project)) };
}

function textOf(diagnostics: readonly ReportedDiagnostic[], files: number): string {
  const colours = coloursFor(process.stdout.isTTY);
  const count = (severity: string): string =>
    counted(diagnostics.filter((each) => each.severity === severity).length, severity);
  const summary = diagnostics.length === 0 ? "No problems" : `\n${count("error")} and ${count("warning")}`;
  const lines = diagnostics.map((diagnostic) => diagnosticLine(diagnostic, { colours, pathOf: (file) => file }));
  return [...lines, `${summary} in ${counted(files, "file")}.\n`].join("\n");
}
