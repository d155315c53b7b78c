import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { formatFile } from "../../ide/format";
import { selectedFiles } from "../../workspace/project";
import { reportDiagnostic } from "../../workspace/results";
import { type Opened, openProjects, shownPath } from "../open";
import { writeOutput } from "../output";
import { diagnosticLine } from "../reports/text";
import { coloursFor, printable } from "../terminal";

/** Prints the files that change. One with a syntax error is left as it is, since its blocks may have been misread. */
export async function main(given: readonly string[], { check }: { check?: boolean }): Promise<number> {
  let code = 0;
  for (const opened of openProjects(given, undefined)) code = Math.max(code, await format(opened, check));
  return code;
}

async function format({ root, project, paths }: Opened, check: boolean | undefined): Promise<number> {
  let code = 0;
  for (const file of selectedFiles(project, { paths })) {
    const { tree } = project.files.get(file)!;
    const text = formatFile(tree);
    if (text === undefined) {
      const style = { pathOf: (each: string) => shownPath(root, each), colours: coloursFor(process.stderr.isTTY) };
      for (const error of tree.errors)
        process.stderr.write(`${diagnosticLine(reportDiagnostic(error, project), style)}\n`);
      code = 2;
    } else if (text !== tree.text) {
      if (check) code = Math.max(code, 1);
      else writeFileSync(join(root, file), text);
      await writeOutput(`${printable(shownPath(root, file))}\n`);
    }
  }
  return code;
}
