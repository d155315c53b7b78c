import assert from "node:assert/strict";
import { chmodSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { SidebarDriver } from "./sidebar";
import { eventually, useWorkbench } from "./workbench";

function filesWith(name: string) {
  const source = `rule in_cell\n  failed_rows: FROM ${name}`;
  const cells = [{ cell_type: "code", execution_count: null, metadata: {}, outputs: [], source }];
  const notebook = { nbformat: 4, nbformat_minor: 4, metadata: { language_info: { name: "dqrule" } }, cells };
  return {
    "source.dqrule": `dataset ${name}\n  file: p.csv\n\n  rule counted\n    expect: qty > 0\n`,
    "reader.dqrule": `rule in_file\n  failed_rows: FROM ${name}\n`,
    "checks.ipynb": JSON.stringify(notebook),
  };
}
const [OLD, NEW] = [filesWith("parcels"), filesWith("boxes")];

describe("a rename in the editor, as it stands on disk", () => {
  const code = useWorkbench({ files: { ...OLD, "p.csv": "qty\n1\n" }, settings: { "files.autoSave": "off" } });
  const sidebar = new SidebarDriver(code);
  const press = (keys: string) => code.page.keyboard.press(keys);
  const dialog = (file: string) => code.page.locator(".monaco-dialog-box", { hasText: file });
  const cellLine = (text: string) => code.page.locator(".notebook-editor .view-line:visible", { hasText: text });
  const allSaved = () => code.page.locator(".tab.dirty").waitFor({ state: "detached" });

  async function holds(wanted: typeof OLD): Promise<void> {
    for (const [file, text] of Object.entries(wanted)) await sidebar.saved(file, text);
  }

  async function renameTo(name: string): Promise<void> {
    await press("F2");
    const input = code.page.locator(".rename-box input:visible");
    await input.fill(name);
    await input.press("Enter");
  }

  async function renameDataset(): Promise<void> {
    await code.openFile("source.dqrule");
    await code.goToLine(1, 10);
    await renameTo("boxes");
  }

  async function renamed(): Promise<void> {
    await renameDataset();
    await holds(NEW);
    await code.line("dataset boxes").waitFor();
  }

  it("reaches every file, and so do Undo and Redo in one editor", async () => {
    await renamed();
    await code.notification("Renamed to boxes in 3 files").waitFor();
    await code.statusItem("Ln 1, Col 9").waitFor();
    await code.screenshot("rename on disk");
    await press("Control+z");
    await code.notification("undone in all its files").waitFor();
    await holds(OLD);
    await allSaved();
    await press("Control+y");
    await code.notification("made again in all its files").waitFor();
    await holds(NEW);
    await allSaved();
  });

  it("changes nothing for a read-only file, and neither does its Undo", async () => {
    const reader = join(code.folder, "reader.dqrule");
    chmodSync(reader, 0o444);
    await renameDataset();
    await code.notification("Nothing was changed, since reader.dqrule is read-only").waitFor();
    await holds(OLD);

    chmodSync(reader, 0o644);
    await renamed();
    chmodSync(join(code.folder, "checks.ipynb"), 0o444);
    await press("Control+z");
    await code.notification("Nothing was changed, since checks.ipynb is read-only").waitFor();
    await code.line("dataset boxes").waitFor();
    await allSaved();
    await holds(NEW);
  });

  it("is not undone over a file that has changed on disk, though the same rename was undone before", async () => {
    await renamed();
    await press("Control+z");
    await code.notification("undone in all its files").waitFor();
    await code.line("dataset parcels").waitFor();
    await allSaved();
    await renamed();
    const theirs = `${NEW["reader.dqrule"]}rule more\n  failed_rows: FROM boxes\n`;
    writeFileSync(join(code.folder, "reader.dqrule"), theirs);
    await press("Control+z");
    await code.notification("Nothing was changed, since reader.dqrule has been edited").waitFor();
    await code.line("dataset boxes").waitFor();
    await allSaved();
    await holds({ ...NEW, "reader.dqrule": theirs });

    // Changes take turns, so this one is made only if no dialog or other step is left over.
    writeFileSync(join(code.folder, "reader.dqrule"), NEW["reader.dqrule"]);
    await code.command("dqrule: Undo Last Sidebar Change or Rename");
    await holds(OLD);
    await code.line("dataset parcels").waitFor();
    await allSaved();
  });

  it("asks before it saves unsaved work, and so does its Undo", async () => {
    await code.openFile("reader.dqrule");
    await code.page.keyboard.type("# Mine\n");
    await renameDataset();
    await dialog("reader.dqrule").getByRole("button", { name: "Cancel" }).click();
    await code.notification("Nothing was changed, since there is unsaved work").waitFor();
    await holds(OLD);

    await renameDataset();
    await dialog("reader.dqrule").getByRole("button", { name: "Save and Continue" }).click();
    const saved = { ...NEW, "reader.dqrule": `# Mine\n${NEW["reader.dqrule"]}` };
    await holds(saved);

    await code.openFile("reader.dqrule");
    await code.line("FROM boxes").waitFor();
    await code.page.keyboard.type("# More\n");
    await code.openFile("source.dqrule");
    await code.line("dataset boxes").waitFor();
    await press("Control+z");
    await dialog("reader.dqrule").waitFor();
    await code.line("dataset boxes").waitFor();
    await dialog("reader.dqrule").getByRole("button", { name: "Cancel" }).click();
    await holds(saved);
  });

  it("starts in a cell of a notebook with unsaved work, and is undone by the command", async () => {
    await sidebar.row("checks.ipynb").click();
    await code.page.locator(".notebook-editor .kernel-label", { hasText: "dqrule" }).waitFor();
    await cellLine("FROM parcels").click();
    await press("Control+End");
    await code.page.keyboard.insertText(" -- mine");
    await code.page.locator(".tab.dirty").waitFor();
    for (let left = 0; left < "els -- mine".length; left++) await press("ArrowLeft");
    await renameTo("boxes");
    await dialog("checks.ipynb").getByRole("button", { name: "Save and Continue" }).click();
    const holdsAll = async (name: string): Promise<void> => {
      await sidebar.saved("checks.ipynb", new RegExp(`FROM ${name} -- mine`));
      await holds({ ...filesWith(name), "checks.ipynb": sidebar.read("checks.ipynb") ?? "" });
      await cellLine(`FROM ${name} -- mine`).waitFor();
      await allSaved();
    };
    await holdsAll("boxes");
    await code.command("dqrule: Undo Last Sidebar Change or Rename");
    await holdsAll("parcels");
  });

  it("is an unsaved edit when it stays within one file", async () => {
    await code.openFile("source.dqrule");
    await code.goToLine(4, 10);
    await renameTo("stocked");
    await eventually(async () => (await code.editorText()).includes("rule stocked"));
    await code.page.locator(".tab.dirty").waitFor();
    assert.equal(sidebar.read("source.dqrule"), OLD["source.dqrule"]);
  });
});
