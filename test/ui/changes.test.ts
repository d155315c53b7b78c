import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { SidebarDriver } from "./sidebar";
import { eventually, useWorkbench } from "./workbench";

const ABOVE = "template above(column: column)\n  expect: ${column} > 0\n";
const RULES = "dataset orders\n  file: orders.csv\n\n  rule paid\n    use: above(amount)\n";
const SALE = "denoise sale\n  date: 2026-11-27\n  rules: *\n  reason: A big day.\n";
const FILES = {
  "odd-days.dqrule": SALE,
  "rules/orders.dqrule": RULES,
  "templates/core/zero.dqrule": "template zero\n  metric: 0\n",
  "templates/money/above.dqrule": ABOVE,
};
const RENAMED = {
  "odd-days.dqrule": SALE,
  "rules/orders.dqrule": RULES.replace("above", "exceeds"),
  "templates/core/zero.dqrule": FILES["templates/core/zero.dqrule"],
  "templates/money/exceeds.dqrule": ABOVE.replace("above", "exceeds"),
};

describe("changes from the sidebar, as they stand on disk", () => {
  const code = useWorkbench({ files: { ...FILES, "orders.csv": "amount\n1\n" } });
  const sidebar = new SidebarDriver(code);

  async function rename(from: string, to: string): Promise<void> {
    await code.contextAction(sidebar.row(from), "Rename…");
    await code.answer(`Rename ${from}`, to);
  }

  it("moves and renames a template whose tab was closed, and takes both back with two quick Undos", async () => {
    await sidebar.only("Templates");
    await code.inlineAction(sidebar.row("above"), "Edit");
    await code.line("template above").waitFor();
    await code.closeTab("above.dqrule");
    await code.contextAction(sidebar.row("above"), "Move to Folder…");
    await code.pick("templates/core");
    await sidebar.row("money").waitFor({ state: "detached" });
    await rename("above", "exceeds");
    await sidebar.saved("templates/core/exceeds.dqrule", RENAMED["templates/money/exceeds.dqrule"]);
    await sidebar.saved("rules/orders.dqrule", RENAMED["rules/orders.dqrule"]);
    await sidebar.row("exceeds").click();
    await sidebar.page("exceeds");
    await code.page.keyboard.press("Control+z");
    await code.page.keyboard.press("Control+z");
    await sidebar.holds(FILES);
    await sidebar.row("money").waitFor();
    assert.equal(await code.page.locator(".notification-list-item .codicon-error").count(), 0);
    await code.reload();
    await sidebar.row("above").getByText("1 rule").waitFor();
    await sidebar.holds(FILES);
  });

  it("brings open editors along, and Undo in one of them takes back every file", async () => {
    await code.openFile("templates/money/above.dqrule");
    await code.command("View: Split Editor Right");
    await code.openFile("rules/orders.dqrule");
    await sidebar.only("Templates");
    await rename("above", "exceeds");
    await sidebar.holds(RENAMED);
    await code.tab("exceeds.dqrule").first().waitFor();
    await code.tab("above.dqrule").first().waitFor({ state: "detached" });
    await code.goToLineWith("use: exceeds(amount)");
    await code.page.keyboard.press("Control+z");
    await sidebar.holds(FILES);
    await code.notification("undone in all its files").waitFor();
    await code.tab("above.dqrule").first().waitFor();
    await code.line("use: above(amount)").waitFor();
    assert.equal(await code.page.locator(".tab.dirty").count(), 0);
  });

  it("asks before it saves unsaved work, and refuses a read-only file", async () => {
    await code.openFile("rules/orders.dqrule");
    await code.page.keyboard.type("# Mine\n");
    await sidebar.only("Templates");
    const dialog = code.page.locator(".monaco-dialog-box", { hasText: "rules/orders.dqrule" });
    await rename("above", "exceeds");
    await dialog.getByRole("button", { name: "Cancel" }).click();
    await code.notification("Nothing was changed, since there is unsaved work").waitFor();
    await sidebar.holds(FILES);

    await rename("above", "exceeds");
    await dialog.waitFor();
    await code.screenshot("sidebar save first");
    await dialog.getByRole("button", { name: "Save and Continue" }).click();
    const saved = { ...RENAMED, "rules/orders.dqrule": `# Mine\n${RENAMED["rules/orders.dqrule"]}` };
    await sidebar.holds(saved);

    chmodSync(join(code.folder, "rules/orders.dqrule"), 0o444);
    await code.command("dqrule: Undo Last Sidebar Change");
    await code.notification("Nothing was changed, since rules/orders.dqrule is read-only").waitFor();
    await sidebar.holds(saved);
  });

  it("switches and deletes a denoise block in quick succession, and leaves unsaved work unsaved", async () => {
    await sidebar.only("Denoise");
    assert.match((await sidebar.row("sale").getAttribute("aria-label"))!, /^sale, 2026-11-27, A big day/);
    await sidebar.row("sale").getByRole("checkbox").click();
    await code.inlineAction(sidebar.row("sale"), "Delete");
    await sidebar.saved("odd-days.dqrule", "");
    await code.notification("Deleted the denoise block sale").getByRole("button", { name: "Undo" }).click();
    await sidebar.saved("odd-days.dqrule", `${SALE}  active: false\n`);

    await code.openFile("odd-days.dqrule");
    await code.page.keyboard.press("Control+End");
    await code.page.keyboard.type("# Mine");
    await code.line("# Mine").waitFor();
    await sidebar.row("sale").getByRole("checkbox").click();
    await code.notification("changed in its editor only").waitFor();
    await eventually(async () => (await code.editorText()) === `${SALE}  active: true\n# Mine`);
    await sidebar.saved("odd-days.dqrule", `${SALE}  active: false\n`);
  });
});
