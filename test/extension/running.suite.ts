import assert from "node:assert/strict";
import * as vscode from "vscode";
import type { TestResult } from "../../server/src/protocol/runs";
import { addProject, eventually, open, replace } from "./support";

const RULES =
  "dataset sales\n  file: sales.csv\n  rule positive\n    expect: amount > 0\n  rule present\n    use: not_null(amount)\n";

async function run(root: string, ids?: string[]): Promise<string[]> {
  const wanted = { root: vscode.Uri.file(root).toString(), ids };
  const results = await vscode.commands.executeCommand<TestResult[]>("dqrule.runRules", wanted);
  return results.map(({ id, outcome, failed }) => `${id} ${outcome} ${failed}`).sort();
}

async function lensesOf({ uri }: vscode.TextDocument): Promise<string[]> {
  const lenses = await vscode.commands.executeCommand<vscode.CodeLens[]>("vscode.executeCodeLensProvider", uri);
  const outcomes = lenses.filter(({ command }) => command?.command === "dqrule.runRules");
  return outcomes.map(({ range, command }) => `${range.start.line} ${command!.title.replace(/^\S+ | · .*/g, "")}`);
}

async function openProject(name: string, amounts: string, folder: 0 | 1 = 0) {
  const root = addProject(name, { "rules.dqrule": RULES, "sales.csv": `amount\n${amounts}\n` }, folder);
  const { document } = await open(root, "rules.dqrule");
  await eventually(async () => (await lensesOf(document)).length === 3);
  return { root, document };
}

describe("running rules", () => {
  it("keeps apart two projects that use the same names", async () => {
    const good = await openProject("good", "1\n2");
    const bad = await openProject("bad", "1\n-2\n-3\n4", 1);
    assert.deepEqual(await run(good.root), ["sales.positive pass 0", "sales.present pass 0"]);
    assert.deepEqual(await run(bad.root, ["sales.positive"]), ["sales.positive fail 2"]);
    await eventually(async () => {
      assert.deepEqual(await lensesOf(good.document), ["0 2 pass", "2 pass: 2 rows", "4 pass: 2 rows"]);
      assert.deepEqual(await lensesOf(bad.document), ["0 1 fail, 1 not run", "2 fail: 2 of 4 rows", "4 Run"]);
      return true;
    });
  });

  it("runs text that was typed a moment ago and not saved, beside a rule that is broken", async () => {
    const { root, document } = await openProject("unsaved", "1\n2");
    await replace(document, "amount > 0", "amount > 1");
    await replace(document, "use: not_null(amount)", "use: not_nul(");
    assert.deepEqual(await run(root, ["sales"]), ["sales.positive fail 1", "sales.present error null"]);
    assert.ok(document.isDirty);
    await document.save();
  });

  it("follows a rule that is renamed", async () => {
    const { root, document } = await openProject("renamed", "0");
    await replace(document, "rule positive", "rule above_zero");
    assert.deepEqual(await run(root), ["sales.above_zero fail 1", "sales.present pass 0"]);
    await document.save();
  });
});
