import { type TestItem, window } from "vscode";
import type { RuleRef } from "../../../server/src/protocol/runs";
import { OUTCOMES } from "../shared/outcomes";
import type { Test, TestTree } from "./tree";

/** What a command about one rule is called with: from a link or a lens, from a test's menu, or from the palette. */
export type RuleArgument = RuleRef | TestItem | undefined;

export interface ChosenRule extends RuleRef {
  readonly lastDate?: string;
}

/** Asks only when the argument, or else the cursor, leaves more than one rule. */
export async function chooseRule(
  tree: TestTree,
  argument: RuleArgument,
  title: string,
): Promise<ChosenRule | undefined> {
  await tree.sync();
  const given = argument && "root" in argument ? argument : undefined;
  const start = given
    ? tree.all().findLast(({ root, node }) => root === given.root && node.id === given.id)?.item
    : argument && "children" in argument
      ? argument
      : itemAtCursor(tree);
  // A dataset's `if_empty` result is not in the tree, nor is a notebook's rule, which may share an id with one that is.
  if (given && (!start || given.cell)) return given;

  const all = tree.leaves(start && [start]).filter(({ node }) => node.kind === "rule");
  // A date comes with a result, and of the rules that one `each` makes, it is about those that had failed rows.
  const failing = all.filter(({ node }) => given?.date && node.last?.hasFailedRows);
  const rules = failing.length > 0 ? failing : all;
  if (rules.length === 0) throw new Error("There is no rule to choose. Write one in a .dqrule file first.");
  const rule = rules.length === 1 ? rules[0] : (await window.showQuickPick(rules.map(choiceOf), { title }))?.test;
  return (
    rule && {
      ...given,
      root: rule.root,
      id: rule.node.id,
      lastDate: rule.node.last?.outcomeDate ?? rule.node.last?.date,
    }
  );
}

function itemAtCursor(tree: TestTree): TestItem | undefined {
  const editor = window.activeTextEditor;
  const line = editor?.selection.active.line ?? -1;
  const isAround = ({ item: { range } }: Test): boolean =>
    !!range && range.start.line <= line && line <= range.end.line;
  return editor && tree.inFile(editor.document.uri).findLast(isAround)?.item;
}

function choiceOf(test: Test): { label: string; description?: string; test: Test } {
  const { id, last } = test.node;
  if (!last || last.isStale) return { label: `$(blank) ${id}`, test };
  return { label: `$(${OUTCOMES[last.outcome].icon}) ${id}`, description: last.summary, test };
}
