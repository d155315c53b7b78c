import { Range, TreeItemCheckboxState, Uri, window } from "vscode";
import {
  AddDenoiseRequest,
  DeleteDenoiseRequest,
  type DenoiseEntry,
  SwitchDenoiseRequest,
} from "../../../server/src/protocol/denoise";
import { registerAction, registerRowAction, ROW_IS_GONE } from "../shared/commands";
import { showError, start } from "../shared/messages";
import type { Row } from "../shared/rows";
import { onRulesChanged } from "../shared/rules-changed";
import type { Sidebar } from "../shared/sidebar-context";
import { RowTree } from "../shared/tree";
import type { Testing } from "../testing";
import { chooseRule, type RuleArgument } from "../testing/choose-rule";
import { askForDate } from "../testing/data-date";
import { checkboxOf, denoiseRows } from "./view";

export function registerDenoise({ context, client, changes }: Sidebar, testing: Testing): void {
  const tree = new RowTree("dqrule.denoise", () => denoiseRows(client), { manageCheckboxStateManually: true });

  async function denoiseDate(argument: RuleArgument): Promise<void> {
    const rule = await chooseRule(testing.tree, argument, "Rule to denoise");
    if (!rule) return;
    const date = rule.date ?? (await askForDate(`Date to denoise for ${rule.id}`, rule.lastDate));
    if (!date) return;
    const reason = await window.showInputBox({
      title: `Denoise ${date} for ${rule.id}`,
      prompt: "Why was this date unusual? On it the rule will not block, and later baselines will leave it out.",
      ignoreFocusOut: true,
      validateInput: (text) => (text.trim() ? undefined : "Give a reason, for whoever reads this later."),
    });
    if (!reason) return;
    await changes.apply(() => client.sendRequest(AddDenoiseRequest, { ...rule, date, reason }));
  }

  async function setActive(row: Row<DenoiseEntry>, active: boolean): Promise<void> {
    // The box shows the click already. A redraw to say the same would swallow a click on the row's actions.
    row.checkboxState = checkboxOf(active);
    await changes
      .apply(() => client.sendRequest(SwitchDenoiseRequest, { ...row.subject, active }))
      .finally(() => tree.refresh());
  }

  context.subscriptions.push(
    tree,
    onRulesChanged(client)(() => tree.refresh()),
    tree.view.onDidChangeCheckboxState(({ items }) => {
      if (items.length === 0) showError(ROW_IS_GONE);
      for (const [row, state] of items)
        start(() => setActive(row as Row<DenoiseEntry>, state === TreeItemCheckboxState.Checked));
    }),
    registerAction("denoiseDate", denoiseDate),
    registerAction("refreshDenoise", () => tree.refresh()),
    registerRowAction<DenoiseEntry>("editDenoise", ({ uri, line }) =>
      window.showTextDocument(Uri.parse(uri), { selection: new Range(line, 0, line, 0) }),
    ),
    registerRowAction<DenoiseEntry>("deleteDenoise", (entry) =>
      changes.apply(() => client.sendRequest(DeleteDenoiseRequest, entry), `Deleted the denoise block ${entry.name}.`),
    ),
  );
}
