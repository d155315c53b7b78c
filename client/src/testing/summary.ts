import { type Disposable, StatusBarAlignment, window } from "vscode";
import { counted, OUTCOMES } from "../shared/outcomes";
import type { TestTree } from "./tree";

/** The status bar's count of last outcomes, over every project. */
export function showSummary(tree: TestTree): Disposable {
  const item = window.createStatusBarItem("dqrule.summary", StatusBarAlignment.Left, -1);
  item.name = "dqrule Outcomes";
  item.command = "workbench.view.testing.focus";
  tree.onDidChange(() => {
    const nodes = tree.all().map((test) => test.node);
    if (nodes.length === 0) return item.hide();
    // A dataset counts when it is empty or scores too low, which no rule of it need show.
    const outcomes = nodes.flatMap(({ kind, last }) => {
      const outcome = kind === "dataset" ? last?.ownOutcome : last?.outcome;
      if (kind === "each" || (kind === "dataset" && !outcome)) return [];
      return last?.isStale ? "changed" : outcome;
    });
    const countOf = (wanted: string | undefined): number => outcomes.filter((outcome) => outcome === wanted).length;
    const kinds = [
      ...Object.entries(OUTCOMES).map(([outcome, look]) => ({ ...look, count: countOf(outcome) })),
      { icon: "history", word: "changed", count: countOf("changed") },
      { icon: "circle-large-outline", word: "not run", count: countOf(undefined) },
    ].filter((kind) => kind.count > 0);
    const hasRun = countOf(undefined) < outcomes.length;
    const counts = kinds.map(({ icon, count }) => `$(${icon}) ${count}`).join(" ");
    item.text = `dqrule: ${hasRun ? counts : counted(outcomes.length, "rule")}`;
    item.tooltip = `dqrule: ${kinds.map(({ word, count }) => `${count} ${word}`).join(", ")}`;
    item.accessibilityInformation = { label: item.tooltip };
    item.show();
  });
  return item;
}
