import type { CellReport, CellResult } from "../../../server/src/protocol/notebooks";
import { shownCell } from "../shared/cells";
import { OUTCOMES } from "../shared/outcomes";

export const REPORT_MIME = "application/vnd.dqrule.report+json";
export const LONGEST_CELL = 80;

/** What the renderer asks of the extension. */
export interface OpenRows {
  readonly id: string;
  readonly date: string;
}

/** A result names its date only where the cell's results have more than one. */
export function sentenceOf({ message, denoised, date }: CellResult, report: CellReport): string {
  const notes = [...(denoised ? ["denoised"] : []), ...(datesOf(report).length > 1 ? [date] : [])];
  return notes.length > 0 ? `${message} (${notes.join(", ")})` : message;
}

function datesOf({ results, metrics }: CellReport): string[] {
  return [...new Set([...results, ...metrics].map(({ date }) => date))];
}

export function footerOf(report: CellReport): string[] {
  const { defined, scores } = report;
  const dates = datesOf(report);
  return [
    ...(dates.length === 1 && scores.length === 0 ? [`Data date ${dates.join()}`] : []),
    ...scores.map(
      ({ dataset, date, score, blocks }) =>
        `${dataset} scores ${score}${blocks ? ", below its min_score," : ""} on ${date}`,
    ),
    ...defined.map((block) => `Defined ${block}`),
  ];
}

/** The report for a viewer that lacks our renderer, such as GitHub. */
export function plainText(report: CellReport): string {
  const results = report.results.flatMap((result) => {
    const { outcome, id, sample, output } = result;
    const rows = (sample ? [sample.columns, ...sample.rows] : []).map(
      (row) => " ".repeat(8) + row.map((cell) => (cell === null ? "NULL" : shownCell(cell, LONGEST_CELL))).join(" | "),
    );
    return [
      `${OUTCOMES[outcome].word.padEnd(8)}${id}: ${sentenceOf(result, report)}`,
      ...rows,
      ...(output ? [output] : []),
    ];
  });
  const metrics = report.metrics.map(({ dataset, name, value }) => `metric  ${dataset}, ${name}: ${value ?? "NULL"}`);
  return [...report.problems, ...results, ...metrics, ...footerOf(report)].join("\n");
}
