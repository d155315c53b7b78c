import { type ExtensionContext, Range, TreeItem, TreeItemCheckboxState, Uri, window, workspace } from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import {
  AddDenoiseRequest,
  DeleteDenoiseRequest,
  type DenoiseEntry,
  SwitchDenoiseRequest,
} from "../../../server/src/protocol/denoise";
import { Changes } from "../shared/changes";
import { registerAction, showError } from "../shared/commands";
import { onRulesChanged } from "../shared/rules-changed";
import type { Testing } from "../testing";
import { chooseRule, type RuleArgument } from "../testing/choose-rule";
import { askForDate } from "../testing/data-date";
import { DenoiseView } from "./view";

export function registerDenoise(context: ExtensionContext, client: LanguageClient, testing: Testing): void {
  const provider = new DenoiseView(client);
  const view = window.createTreeView("dqrule.denoise", {
    treeDataProvider: provider,
    manageCheckboxStateManually: true,
  });
  const changes = new Changes(client);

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
    await changes.apply(await client.sendRequest(AddDenoiseRequest, { ...rule, date, reason }));
  }

  async function setActive(entry: DenoiseEntry, active: boolean): Promise<void> {
    await changes.apply(await client.sendRequest(SwitchDenoiseRequest, { ...entry, active }));
  }

  context.subscriptions.push(
    view,
    onRulesChanged(client)(() => provider.refresh()),
    workspace.onDidGrantWorkspaceTrust(() => provider.refresh()),
    view.onDidChangeCheckboxState(async ({ items }) => {
      for (const [row, state] of items) {
        if (!(row instanceof TreeItem)) await setActive(row, state === TreeItemCheckboxState.Checked).catch(showError);
      }
      provider.refresh();
    }),
    registerAction("denoiseDate", denoiseDate),
    registerAction("refreshDenoise", () => provider.refresh()),
    registerAction("editDenoise", ({ uri, line }: DenoiseEntry) =>
      window.showTextDocument(Uri.parse(uri), { selection: new Range(line, 0, line, 0) }),
    ),
    registerAction("deleteDenoise", async (entry: DenoiseEntry) =>
      changes.apply(await client.sendRequest(DeleteDenoiseRequest, entry), `Deleted the denoise block ${entry.name}.`),
    ),
  );
}
