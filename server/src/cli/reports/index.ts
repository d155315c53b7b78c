import { createColors } from "picocolors";
import type { Project } from "../../language/model/types";
import { ProjectHistory } from "../../history/project-history";
import type { Report } from "../../run/report";
import type { ReportFormat } from "../arguments";
import { ResultPrinter, textSummary, type TextStyle } from "./text";

export interface FinishedRun {
  readonly report: Report;
  readonly project: Project;
  readonly root: string;
  readonly style: TextStyle;
  readonly nowMs: number;
  readonly historyFolder: string | undefined;
}

/** The whole of a run's report in one format. */
export async function writtenReport(format: ReportFormat, run: FinishedRun): Promise<string> {
  const { report, project, root } = run;
  switch (format) {
    case "text": {
      const style = { ...run.style, colours: createColors(false) };
      const printer = new ResultPrinter(style);
      return (
        report.results.map((result) => printer.print(result)).join("") + textSummary(report, performance.now(), style)
      );
    }
    case "json":
      return `${JSON.stringify(report, null, 2)}\n`;
    case "junit":
      return (await import("./junit")).junitReport(report, run.style.pathOf);
    case "github":
      return (await import("./github")).githubReport(report, project, root);
    case "html":
      return (await import("./html")).htmlReport(
        report,
        new ProjectHistory(project, root, run.historyFolder),
        run.nowMs,
      );
  }
}
