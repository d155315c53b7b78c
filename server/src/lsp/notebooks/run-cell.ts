import { takeRows } from "../../engines/engine";
import { LIMITS } from "../../limits";
import type { Project, Rule } from "../../model/types";
import type { CellReport, CellResult } from "../../protocol/notebooks";
import { failedRows } from "../../run/failed-rows";
import { looseDiagnostics } from "../../run/loose-diagnostics";
import { exitCodeOf, type RuleResult } from "../../run/report";
import { runRules } from "../../run/run";
import { select } from "../../run/selection";
import type { Sources } from "../../run/sources";
import type { RuleDocument } from "../workspace";

/**
 * A notebook is saved with its outputs, and shared. So only a rule with `save_failed_rows` may quote a cell in its
 * message, and rows are fetched afterwards for just those rules.
 */
export async function runCell(
  { project, view, file, tree }: RuleDocument,
  date: string | undefined,
  signal: AbortSignal,
): Promise<CellReport> {
  const { model } = view;
  const { sources } = project;
  const { datasets } = model.files.get(file)!;
  const selection = { paths: [file] };
  const problems = looseDiagnostics(model, selection, select(model, selection)).flatMap((found) =>
    found.severity === "error" && found.file === file ? `Line ${found.line}: ${found.message}` : [],
  );
  const defined = tree.blocks.flatMap(({ kind, name }) =>
    name && (kind === "template" || kind === "denoise") ? `${kind} ${name.text}` : [],
  );
  const unrun = {
    version: 1,
    succeeded: problems.length === 0,
    problems,
    defined: problems.length === 0 ? defined : [],
  } as const;
  if (datasets.length === 0) return { ...unrun, results: [], metrics: [], scores: [] };

  const report = await runRules(model, sources, {
    selection,
    dates: date ? [date] : undefined,
    signal,
    disclosure: (subject) => ("measure" in subject && subject.saveFailedRows ? "cells" : "none"),
  });
  signal.throwIfAborted();
  const saving = new Map(
    datasets.flatMap(({ rules }) => rules.flatMap((rule) => (rule.saveFailedRows ? [[rule.id, rule] as const] : []))),
  );
  const results = report.results.map(async (result): Promise<CellResult> => {
    const { id, date: day, outcome, denoised, message, failed, output } = result;
    const rule = saving.get(id);
    const data = rule && { output, sample: await sampleOf(model, sources, rule, result, signal) };
    return { id, date: day, outcome, denoised, message, failed, ...data };
  });
  return {
    ...unrun,
    // A tick beside a failure would read as a pass, even where it blocks nothing.
    succeeded: exitCodeOf(report) === 0 && report.results.every(({ outcome }) => outcome !== "fail"),
    results: await Promise.all(results),
    metrics: report.metrics.map(({ dataset, name, value, date: day }) => ({ dataset, name, value, date: day })),
    scores: report.datasets.flatMap(({ name, date: day, score, blocks }) =>
      score === null || (model.datasetNamed(name)?.standalone && !blocks)
        ? []
        : { dataset: name, date: day, score, blocks },
    ),
  };
}

async function sampleOf(
  model: Project,
  sources: Sources,
  rule: Rule,
  { failed, date }: RuleResult,
  signal: AbortSignal,
): Promise<CellResult["sample"]> {
  if (!failed) return undefined;
  // The result stands without its rows, and the link to them will say what is wrong.
  const batch = await takeRows(failedRows(model, sources, rule, { date, signal }), LIMITS.notebookRows).catch(
    () => undefined,
  );
  const rows = batch?.rows.map((row) => row.map((cell) => cell && cell.slice(0, LIMITS.sampleCellLength)));
  return (
    batch && {
      columns: batch.columns.map(({ name }) => name),
      kinds: batch.columns.map(({ kind }) => kind),
      rows: rows!,
    }
  );
}
