import assert from "node:assert/strict";
import * as vscode from "vscode";
import { ProjectBuilder } from "../../server/src/model/project";
import snippets from "../../snippets/dqrule.json";

const CONNECTION = "connection shop\n  type: sqlite\n  path: shop.db\n";
const DATASET = "dataset source\n  key: id\n\ndataset sales\n  key: id\n\n  ";

describe("a snippet, as VS Code expands it,", () => {
  afterEach(() => vscode.commands.executeCommand("workbench.action.revertAndCloseActiveEditor"));

  for (const [name, { prefix }] of Object.entries(snippets)) {
    it(`gives a valid file: ${prefix}`, async () => {
      const content = /^(rule|probe)/.test(prefix) ? DATASET : "";
      const document = await vscode.workspace.openTextDocument({ language: "dqrule", content });
      const end = document.positionAt(content.length);
      await vscode.window.showTextDocument(document, { selection: new vscode.Range(end, end) });
      await vscode.commands.executeCommand("editor.action.insertSnippet", { langId: "dqrule", name });
      await vscode.commands.executeCommand("leaveSnippet");
      const text = document.getText();
      assert.match(text.slice(content.length), new RegExp(`^${prefix.split("-")[0]}\\b`));

      const file = /^(project|connection)/.test(prefix) ? "project.dqrule" : "rules.dqrule";
      const files = new Map([
        ["project.dqrule", CONNECTION],
        [file, text],
      ]);
      const found = new ProjectBuilder().build(files, { WAREHOUSE_PASSWORD: "set" }).diagnosticsOf(file);
      assert.deepEqual(
        found.map(({ message }) => message),
        [],
      );
    });
  }
});
