import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { LIMITS } from "../../base/limits";
import { groupBy } from "../../base/text/groups";
import { counted } from "../../base/text/prose";
import type { Project } from "../../language/model/types";
import { projectPath } from "../../workspace/project";
import { placeOf, type Report, type RuleResult } from "../../workspace/results";
import { printable } from "../terminal";
import { byGravity, counts, details, lowScore, needsAttention, scoredDatasets, standing } from "./findings";
import { headline, LOOKS } from "./text";

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", "\n": "<br>" };

interface Annotation {
  readonly level: "error" | "warning" | "notice";
  readonly file: string;
  readonly line: number;
  readonly title: string;
  readonly message: string;
}

/** Gives workflow commands, and adds to the job's summary where there is one. */
export function githubReport(report: Report, project: Project, root: string): string {
  const { GITHUB_WORKSPACE = process.cwd(), GITHUB_STEP_SUMMARY } = process.env;
  if (GITHUB_STEP_SUMMARY) appendFileSync(GITHUB_STEP_SUMMARY, summary(report, scoredDatasets(project)));
  const pathOf = (file: string): string => projectPath(GITHUB_WORKSPACE, join(root, file));
  // GitHub shows only the first few annotations of a step, so the gravest come first.
  const results = report.results.filter(needsAttention).sort(byGravity);
  const annotations = [
    ...report.diagnostics.map(({ severity, file, line, code, message }): Annotation => {
      return { level: severity === "error" ? "error" : "warning", file, line, title: code, message };
    }),
    ...report.datasets
      .filter(({ blocks }) => blocks)
      .map((dataset): Annotation => {
        const place = placeOf(project.datasetNamed(dataset.name)!.location, project);
        return {
          ...place,
          level: "error",
          title: dataset.name,
          message: `${lowScore(dataset)}\ndata date ${dataset.date}`,
        };
      }),
    ...results.map((result): Annotation => {
      const title = `${LOOKS[result.outcome].label} ${result.id}`;
      return { level: levelOf(result), file: result.file, line: result.line, title, message: details(result, pathOf) };
    }),
  ];
  const commands = annotations.map(
    ({ level, file, line, title, message }) =>
      `::${level} file=${property(pathOf(file))},line=${line},title=${property(title)}::${data(message)}\n`,
  );
  return `${commands.join("")}${headline(report)}: ${counts(report.results)}\n`;
}

function levelOf({ outcome, blocks, denoised }: RuleResult): Annotation["level"] {
  if (outcome === "error" || blocks) return "error";
  return outcome === "no_data" || denoised ? "notice" : "warning";
}

/** A command ends with its line, so no text can start another. */
function data(text: string): string {
  return printable(text).replace(/[%\n]/g, encodeURIComponent);
}

function property(text: string): string {
  return data(text).replace(/[:,]/g, encodeURIComponent);
}

function summary(report: Report, scored: ReadonlySet<string>): string {
  const byDay = groupBy(report.results, ({ dataset, date }) => `${dataset} ${date}`);
  const raised = report.results.filter(needsAttention).sort(byGravity);
  const sections = [
    `## Data quality: ${headline(report).toLowerCase()}\n\n${counts(report.results)}\n`,
    table(
      ["File", "Problem"],
      report.diagnostics.map(({ file, line, message }) => [`${file}:${line}`, message]),
    ),
    table(
      ["Outcome", "Rule", "Date", "Message", "Owner"],
      raised.map((result) => {
        const outcome = [LOOKS[result.outcome].label, standing(result)].filter(Boolean).join(", ");
        return [outcome, result.id, result.date, result.message, result.owner ?? ""];
      }),
    ),
    table(
      ["Dataset", "Date", ...(scored.size > 0 ? ["Score"] : []), "Rules"],
      report.datasets.map(({ name, date, score, minScore, blocks }) => {
        const shown = scored.has(name) ? `${score ?? "none"}${blocks ? `, below ${minScore}` : ""}` : "";
        return [name, date, ...(scored.size > 0 ? [shown] : []), counts(byDay.get(`${name} ${date}`) ?? [])];
      }),
    ),
    table(
      ["Dataset", "Metric", "Date", "Value"],
      report.metrics.map(({ dataset, name, date, value }) => [dataset, name, date, value ?? "NULL"]),
    ),
  ];
  return `${sections.filter(Boolean).join("\n")}\n`;
}

/** GitHub drops a summary of more than 1 MiB, so long tables and cells are cut. */
function table(header: readonly string[], rows: readonly (readonly string[])[]): string {
  if (rows.length === 0) return "";
  const lines = [
    header,
    header.map(() => "---"),
    ...rows.slice(0, LIMITS.summaryRows).map((row) => row.map(markdownText)),
  ];
  const hidden = rows.length - LIMITS.summaryRows;
  return (
    lines.map((cells) => `| ${cells.join(" | ")} |\n`).join("") +
    (hidden > 0 ? `\nand ${counted(hidden, "more row")}\n` : "")
  );
}

/** No emphasis, link, image, mention, emoji, formula or HTML can come of it. */
function markdownText(text: string): string {
  const cut = text.length > LIMITS.summaryCellLength ? `${text.slice(0, LIMITS.summaryCellLength)}…` : text;
  return printable(cut)
    .replace(/[\\`*[\]|~$@]|:(?=\S)|(?<=www)\.|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/giu, "\\$&")
    .replace(/[&<>\n]/g, (character) => ENTITIES[character]!);
}
