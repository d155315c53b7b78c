// Runs inside a notebook's webview. A notebook can come from anyone, so all of a report is drawn as text.
import type { CellReport, CellResult } from "../../../server/src/protocol/notebooks";
import type { ShownRows } from "../../../server/src/protocol/runs";
import { isNumberKind, shownCell } from "../shared/cells";
import { element } from "../shared/element";
import { counted, OUTCOMES } from "../shared/outcomes";
import { footerOf, LONGEST_CELL, type OpenRows, sentenceOf } from "./output";
import styles from "./renderer.css";

interface Host {
  /** Missing where the extension is not running. */
  postMessage?(message: OpenRows): void;
}

export function activate(host: Host): { renderOutputItem(item: { json(): CellReport }, holder: HTMLElement): void } {
  document.head.append(element("style", {}, styles));
  return {
    renderOutputItem(item, holder) {
      const report = item.json();
      const metrics = report.metrics.map(({ dataset, name, value }) =>
        line("metric", "", `${dataset}, ${name}`, value ?? "NULL"),
      );
      const parts = [
        ...report.problems.map((problem) => element("div", { className: "error" }, problem)),
        ...report.results.flatMap((result) => resultOf(result, report, host)),
        ...metrics,
        ...footerOf(report).map((text) => element("div", { className: "quiet" }, text)),
      ];
      holder.replaceChildren(element("div", { className: "dqrule-report" }, ...parts));
    },
  };
}

function resultOf(result: CellResult, report: CellReport, host: Host): HTMLElement[] {
  const { id, date, outcome, failed, sample, output } = result;
  const head = line(OUTCOMES[outcome].word, outcome, id, sentenceOf(result, report));
  if (failed && host.postMessage) {
    const label = `Open ${counted(failed, "failed row")}`;
    head.lastElementChild!.append(
      element("button", { role: "link", onclick: () => host.postMessage?.({ id, date }) }, label),
    );
  }
  return [head, ...(sample ? [tableOf(sample)] : []), ...(output ? [element("pre", {}, output)] : [])];
}

function line(word: string, className: string, name: string, text: string): HTMLElement {
  return element(
    "div",
    { className: "line" },
    element("span", { className }, word),
    element("span", {}, element("b", {}, name), text),
  );
}

function tableOf({ columns, kinds, rows }: ShownRows): HTMLElement {
  const aligned = (index: number): string => (isNumberKind(kinds[index]) ? "number" : "");
  const cellOf = (cell: string | null, index: number): HTMLElement =>
    element(
      "td",
      { className: aligned(index) },
      cell === null ? element("i", { className: "quiet" }, "NULL") : shownCell(cell, LONGEST_CELL),
    );
  const head = element("tr", {}, ...columns.map((name, index) => element("th", { className: aligned(index) }, name)));
  return element(
    "div",
    { className: "rows" },
    element("table", {}, head, ...rows.map((row) => element("tr", {}, ...row.map(cellOf)))),
  );
}
