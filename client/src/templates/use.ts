import {
  type Disposable,
  type Position,
  QuickPickItemKind,
  SnippetString,
  type TextDocument,
  type TextEditor,
  window,
} from "vscode";
import { RuleAtRequest, RulesRequest } from "../../../server/src/protocol/rules";
import type { RuleRef } from "../../../server/src/protocol/runs";
import { BatchTargetsRequest, RuleSnippetRequest, type TemplateRef } from "../../../server/src/protocol/templates";
import { tabsOf } from "../shared/editors";
import { warn } from "../shared/messages";
import { chooseProject } from "../shared/projects";
import type { Sidebar } from "../shared/sidebar-context";

/** From templates to rules, and back. */
export class TemplateUse implements Disposable {
  /** A click on a template covers the rule file with its page, so the place to insert at is remembered. */
  private last: { document: TextDocument; position: Position; column: TextEditor["viewColumn"] } | undefined;
  private readonly listeners: Disposable[];

  constructor(private readonly sidebar: Sidebar) {
    const remember = (editor: TextEditor | undefined): void => {
      if (editor?.document.languageId !== "dqrule" || !/^(file|untitled)$/.test(editor.document.uri.scheme)) return;
      this.last = { document: editor.document, position: editor.selection.active, column: editor.viewColumn };
    };
    remember(window.activeTextEditor);
    this.listeners = [
      window.onDidChangeActiveTextEditor(remember),
      window.onDidChangeTextEditorSelection(
        ({ textEditor }) => textEditor === window.activeTextEditor && remember(textEditor),
      ),
    ];
  }

  /** In the dataset at the cursor. With none, the form asks for the table. */
  async insertRule({ root, name }: TemplateRef): Promise<void> {
    const { client, openForm } = this.sidebar;
    const { last } = this;
    const uri = last?.document.uri.toString() ?? "";
    if (!last || tabsOf(uri).length === 0) return openForm("rule", root, { template: name });
    const position = client.code2ProtocolConverter.asPosition(last.position);
    const edit = await client.sendRequest(RuleSnippetRequest, { name, uri, position });
    if (!edit) return openForm("rule", root, { template: name });
    const editor = await window.showTextDocument(last.document, last.column);
    const stops = { undoStopBefore: true, undoStopAfter: true, keepWhitespace: true };
    const isInserted = await editor.insertSnippet(
      new SnippetString(edit.newText),
      client.protocol2CodeConverter.asRange(edit.range),
      stops,
    );
    if (!isInserted) throw new Error("The rule could not be inserted. The file may be read-only.");
  }

  async batchCreate({ root, name }: TemplateRef): Promise<void> {
    const { client, openForm } = this.sidebar;
    const choices = client.sendRequest(BatchTargetsRequest, { root, name }).then(({ targets, problems }) => {
      if (targets.length === 0) throw new Error(problems[0] ?? `No source has a table or column that suits ${name}.`);
      for (const problem of problems) warn(problem);
      return targets.flatMap(({ source, label, detail, key }, index) => [
        ...(source === targets[index - 1]?.source
          ? []
          : [{ label: source, kind: QuickPickItemKind.Separator, key: "" }]),
        { label, description: detail, key },
      ]);
    });
    const title = `Create rules from ${name} for`;
    const chosen = await window.showQuickPick(choices, {
      title,
      canPickMany: true,
      matchOnDescription: true,
      ignoreFocusOut: true,
    });
    if (chosen?.length)
      await openForm("batch", root, { template: name, targets: JSON.stringify(chosen.map(({ key }) => key)) });
  }

  async generateTemplate(given: RuleRef | undefined): Promise<void> {
    const rule = given ?? (await this.ruleAtCursor()) ?? (await this.pickRule());
    if (rule) await this.sidebar.openForm("generate", rule.root, { rule: rule.id });
  }

  dispose(): void {
    for (const listener of this.listeners) listener.dispose();
  }

  private async ruleAtCursor(): Promise<RuleRef | null> {
    const { client } = this.sidebar;
    const editor = window.activeTextEditor;
    if (!editor) return null;
    return client.sendRequest(
      RuleAtRequest,
      client.code2ProtocolConverter.asTextDocumentPositionParams(editor.document, editor.selection.active),
    );
  }

  private async pickRule(): Promise<RuleRef | undefined> {
    const root = await chooseProject(this.sidebar.client);
    if (!root) return undefined;
    const rules = await this.sidebar.client.sendRequest(RulesRequest, { root });
    if (rules.length === 0) throw new Error("There is no rule to generate a template from.");
    const id = await window.showQuickPick(
      rules.map((rule) => rule.id),
      { title: "Rule to generate a template from" },
    );
    return id === undefined ? undefined : { root, id };
  }
}
