import assert from "node:assert/strict";
import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as lsp from "vscode-languageserver-protocol";
import { Editor } from "./editor";

const TEMPLATE = "template big(column: column)\n  expect: ${column} > 10\n";
const USER = "dataset a\n  file: a.csv\n  rule r\n    use: big(n)\n";
const has = (code: string) => (found: lsp.Diagnostic[]) => found.some((each) => each.code === code);
const isClean = (found: lsp.Diagnostic[]) => found.length === 0;

describe("the language server's workspace", () => {
  let editor: Editor;
  const start = async (files: Record<string, string>, options = {}) =>
    (editor = await Editor.start(files, { trusted: false, ...options }));
  afterEach(() => editor.close());

  it("reports on unsaved text, and on the disk's again once the file is closed", async () => {
    await start({ "a.dqrule": "dataset a\n  fiel: a.csv\n" });
    const [found] = (await editor.diagnostics("a.dqrule", has("unknown-key"))).filter((d) => d.code === "unknown-key");
    assert.deepEqual(found.range, { start: { line: 1, character: 2 }, end: { line: 1, character: 6 } });
    await editor.type("a.dqrule", "dataset a\n  file: a.csv\n");
    assert.deepEqual(await editor.diagnostics("a.dqrule"), []);
    await editor.closeFile("a.dqrule");
    await editor.diagnostics("a.dqrule", has("unknown-key"));
  });

  it("follows files and folders that are created, moved and removed", async () => {
    await start({ "a.dqrule": USER });
    await editor.diagnostics("a.dqrule", has("unknown-template"));
    await editor.changeOnDisk("lib/big.dqrule", TEMPLATE);
    await editor.diagnostics("a.dqrule", isClean);
    renameSync(join(editor.root, "lib"), join(editor.root, ".lib"));
    await editor.reportChange("lib", lsp.FileChangeType.Deleted);
    await editor.diagnostics("a.dqrule", has("unknown-template"));
    renameSync(join(editor.root, ".lib"), join(editor.root, "new"));
    await editor.reportChange("new", lsp.FileChangeType.Created);
    await editor.diagnostics("a.dqrule", isClean);
    await editor.changeOnDisk("new/project.dqrule", "");
    await editor.diagnostics("a.dqrule", has("unknown-template"));
    await editor.changeOnDisk("a.dqrule", undefined);
    await editor.diagnostics("a.dqrule", isClean);
  });

  it("shows why .env cannot be read, until it is mended", async () => {
    await start({ "a.dqrule": "dataset a\n  file: a.csv\n" });
    await editor.changeOnDisk(".env", Buffer.from("\ufeffA=1", "utf16le"));
    const [found] = await editor.diagnostics(".env", has("unreadable-file"));
    assert.match(String(found?.message), /is UTF-16/);
    await editor.changeOnDisk(".env", "A=1");
    await editor.diagnostics(".env", isClean);
  });

  it("keeps workspace folders apart, and follows those that are added", async () => {
    await start({ "one/t.dqrule": TEMPLATE, "one/a.dqrule": USER, "two/a.dqrule": USER }, { folders: ["one"] });
    await editor.type("one/a.dqrule");
    await editor.connection.sendNotification(lsp.DidChangeWorkspaceFoldersNotification.type, {
      event: { added: [{ name: "two", uri: editor.uri("two") }], removed: [] },
    });
    await editor.diagnostics("two/a.dqrule", has("unknown-template"));
    assert.deepEqual(await editor.diagnostics("one/a.dqrule"), []);
  });

  it("finds the project above the folder that is open", async () => {
    await start({ "project.dqrule": "", "t.dqrule": TEMPLATE, "rules/a.dqrule": USER }, { folders: ["rules"] });
    await editor.type("rules/a.dqrule");
    assert.deepEqual(await editor.diagnostics("rules/a.dqrule"), []);
  });

  it("lets an untitled file use the project without joining it", async () => {
    await start({ "t.dqrule": TEMPLATE, "a.dqrule": USER });
    await editor.type("untitled:Untitled-1", USER.replace("dataset a", "dataset b") + TEMPLATE.replace("big", "own"));
    assert.deepEqual(await editor.diagnostics("untitled:Untitled-1"), []);
    await editor.type("a.dqrule", USER.replace("big", "own"));
    assert.ok(has("unknown-template")(await editor.diagnostics("a.dqrule")));
  });

  it("reads the disk again at a save when the editor has no watcher", async () => {
    await start({ "a.dqrule": USER }, { watches: false });
    const { textDocument } = await editor.type("a.dqrule");
    await editor.diagnostics("a.dqrule", has("unknown-template"));
    writeFileSync(join(editor.root, "t.dqrule"), TEMPLATE);
    await editor.connection.sendNotification(lsp.DidSaveTextDocumentNotification.type, { textDocument });
    await editor.diagnostics("a.dqrule", isClean);
  });
});
