import assert from "node:assert/strict";
import * as vscode from "vscode";
import { addProject, eventually, open } from "./support";

describe("the language", () => {
  it("claims .dqrule files, and has their diagnostics", async () => {
    const { document } = await open(addProject("language", { "a.dqrule": "datset a" }), "a.dqrule");
    assert.equal(document.languageId, "dqrule");
    await eventually(() => vscode.languages.getDiagnostics(document.uri).some(({ code }) => code === "unknown-block"));
  });
});
