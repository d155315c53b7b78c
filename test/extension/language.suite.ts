import assert from "node:assert/strict";
import * as vscode from "vscode";
import { addProject, eventually, open } from "./support";

describe("the language", () => {
  it("claims .dqrule files, and comments their lines with #", async () => {
    const { document } = await open(addProject("language", { "a.dqrule": "dataset a" }), "a.dqrule");
    assert.equal(document.languageId, "dqrule");
    await eventually(async () => {
      await vscode.commands.executeCommand("editor.action.addCommentLine");
      return document.isDirty;
    });
    assert.match(document.getText(), /^(# )+dataset a$/);
    await document.save();
  });
});
