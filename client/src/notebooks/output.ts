import type { CellReport } from "../../../server/src/protocol/notebooks";
import { shownCell } from "../shared/cells";
import { OUTCOMES } from "../shared/outcomes";

export const REPORT_MIME = "application/vnd.dqrule.report+json";
export const LONGEST_CELL = 80;

/** What the renderer asks of the extension. */
export interface OpenRows {
  readonly id: string;
  readonly date: string;
}

export function footerOf({ defined, scores }: CellReport): string[] {
  return [
    ...scores.map(
      ({ dataset, date, score, blocks }) =>
        `${dataset} scores ${score}${blocks ? ", below its min_score," : ""} on ${date}`,
    ),
    ...defined.map((block) => `Defined ${block}`),
  ];
}

/** The report for a viewer that lacks our renderer, such as GitHub. */
export function plainText(report: CellReport): string {
  const results = report.results.flatMap(({ outcome, denoised, id, message, sample, output }) => [
    `${OUTCOMES[outcome].word.padEnd(8)}${id}: ${message}${denoised ? " (denoised)" : ""}`,
    ...(sample ? [sample.columns, ...sample.rows] : []).map(
      (row) => " ".repeat(8) + row.map((cell) => (cell === null ? "NULL" : shownCell(cell, LONGEST_CELL))).join(" | "),
    ),
    ...(output ? [output] : []),
  ]);
  const metrics = report.metrics.map(({ dataset, name, value }) => `metric  ${dataset}, ${name}: ${value ?? "NULL"}`);
  return [...report.problems, ...results, ...metrics, ...footerOf(report)].join("\n");
}
