import { groupBy } from "../../base/text/groups";
import type { Report, RuleResult } from "../../workspace/results";
import { details, lowScore, spansDates } from "./findings";
import { type Markup, markup } from "./markup";

interface Case {
  readonly suite: string;
  readonly name: string;
  readonly place?: { readonly file: string; readonly line: number };
  /** Undefined for a case that passes. */
  readonly element: "failure" | "error" | "skipped" | undefined;
  readonly type: string;
  readonly message: string;
  /** Left out, the message. */
  readonly details?: string;
}

/** A suite for each dataset. Whatever makes the exit code 1 or 2 is a failure or an error here too. */
export function junitReport(report: Report, pathOf: (file: string) => string): string {
  const showsDates = spansDates(report);
  const lastDates = new Map(report.datasets.map(({ name, date }) => [name, date]));
  // A day that was checked again has cases of its own, so that the data date's keep their names from run to run.
  const dated = (name: string, dataset: string, date: string): string =>
    showsDates || date !== lastDates.get(dataset) ? `${name} [${date}]` : name;
  const results = report.results.map((result): Case => ({
    suite: result.dataset,
    name: dated(result.id, result.dataset, result.date),
    place: { file: pathOf(result.file), line: result.line },
    element: elementOf(result),
    type: result.outcome,
    message: result.message,
    details: `${result.outcome}: ${details(result, pathOf)}`,
  }));
  const scores = report.datasets
    .filter(({ minScore, score }) => minScore !== null && score !== null)
    .map((dataset): Case => {
      const message = dataset.blocks ? lowScore(dataset) : `The score is ${dataset.score}.`;
      const name = dated(`${dataset.name}.min_score`, dataset.name, dataset.date);
      return { suite: dataset.name, name, element: dataset.blocks ? "failure" : undefined, type: "min_score", message };
    });
  const faults = report.diagnostics
    .filter(({ severity }) => severity === "error")
    .map(({ file, line, column, code, message }): Case => {
      const place = { file: pathOf(file), line };
      const name = `${place.file}:${line}:${column}`;
      return { suite: "dqrule project", name, place, element: "error", type: code, message };
    });

  const all = [...faults, ...results, ...scores];
  const suites = [...groupBy(all, ({ suite }) => suite)].map(
    ([name, cases]) => markup`  <testsuite name="${name}" ${totals(cases)}>\n${cases.map(testCase)}  </testsuite>\n`,
  );
  return markup`<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="dqrule" ${totals(all)}>\n${suites}</testsuites>\n`
    .text;
}

/** JUnit has no warning, so one that does not block passes, with its message as the case's output. */
function elementOf({ outcome, blocks, denoised }: RuleResult): Case["element"] {
  if (outcome === "error") return "error";
  if (blocks || (outcome === "fail" && !denoised)) return "failure";
  return outcome === "pass" || outcome === "warn" ? undefined : "skipped";
}

function totals(cases: readonly Case[]): Markup {
  const count = (wanted: Case["element"]): number => cases.filter(({ element }) => element === wanted).length;
  return markup`tests="${cases.length}" failures="${count("failure")}" errors="${count("error")}" skipped="${count("skipped")}"`;
}

function testCase({ suite, name, place, element, type, message, details: text = message }: Case): Markup {
  const isFault = element === "failure" || element === "error";
  const body = isFault
    ? markup`<${element} type="${type}" message="${message}">${text}</${element}>`
    : markup`${element && markup`<skipped message="${message}"/>`}<system-out>${text}</system-out>`;
  const where = place && markup` file="${place.file}" line="${place.line}"`;
  return markup`    <testcase classname="${suite}" name="${name}"${where} time="0">\n      ${body}\n    </testcase>\n`;
}
