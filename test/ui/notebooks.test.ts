import assert from "node:assert/strict";
import { dedent } from "../support/project";
import { SidebarDriver } from "./sidebar";
import { eventually, useWorkbench } from "./workbench";

const CELLS = [
  "template adult(column: column)\n  expect: ${column} >= 18",
  dedent(`
    dataset people
      file: people.csv
      rule grown_up
        use: adult(age)
      rule named
        forbid: name LIKE '<%'
        save_failed_rows: true`),
];

const NOTEBOOK = {
  nbformat: 4,
  nbformat_minor: 4,
  metadata: { language_info: { name: "dqrule" } },
  cells: CELLS.map((source) => ({ cell_type: "code", execution_count: null, metadata: {}, outputs: [], source })),
};

const PROBED = dedent(`
  dataset staff
    file: people.csv
    probe oldest
      show: Oldest
      python:
        def process(dataset):
            rows = list(dataset.iter_rows())
            return {'Oldest': max(int(row['age']) for row in rows), 'Unlisted': 1}
`);

describe("notebooks and metrics in the packaged extension", () => {
  const files = {
    "people.csv": "name,age\nPrivate Kid,9\n<b>Bold</b>,40\nAnn,51\n",
    "checks.ipynb": JSON.stringify(NOTEBOOK),
    "staff.dqrule": PROBED,
  };
  const code = useWorkbench({ copy: "examples/atm", files, viewport: { width: 1400, height: 1000 } });
  const sidebar = new SidebarDriver(code);

  async function runAll(file: string) {
    // Until the extensions are there, a notebook opens as JSON.
    await code.statusItem("dqrule:").waitFor();
    await code.openContainer("Explorer");
    await sidebar.row(file).click();
    await code.page.locator(".notebook-editor .kernel-label", { hasText: "dqrule" }).waitFor();
    await code.page
      .locator(".notebook-editor")
      .getByRole("button", { name: /^Run All/ })
      .click();
    return code.webview();
  }

  it("runs the example's notebook", async () => {
    const output = await runAll("atm.ipynb");
    for (const line of [/^fail.*5 of 199/, /^fail.*2 of 200 keys/, /^warn.*2 of 199/]) {
      await output.locator(".line", { hasText: line }).waitFor({ state: "attached" });
    }
    await code.screenshot("notebook atm");
    await code.command("View: Revert and Close Editor");
  });

  it("runs cells that see earlier ones, and shows rows only where they may be saved", async () => {
    const output = await runAll("checks.ipynb");
    await output.getByText("Defined template adult").waitFor();
    await output.locator(".line", { hasText: /^failpeople.grown_up1 of 3 rows/ }).waitFor();
    await output.getByRole("cell", { name: "<b>Bold</b>" }).waitFor();
    await code.screenshot("notebook");
    await code.command("File: Save");
    await sidebar.saved("checks.ipynb", /<b>Bold<\/b>/);
    assert.ok(!sidebar.read("checks.ipynb")!.includes("Private Kid"));
    assert.ok(!sidebar.read("checks.ipynb")!.includes(code.folder));
  });

  it("opens the other rows from a link, in a notebook that was opened again", async () => {
    await sidebar.tidy();
    await sidebar.row("checks.ipynb").click();
    await code
      .webview()
      .locator(".line", { hasText: "grown_up" })
      .getByRole("link", { name: "Open 1 failed row" })
      .click();
    await (await sidebar.page("people.grown_up")).getByText("Private Kid").waitFor();
    await code.command("View: Close Editor");
  });

  it("completes and checks in a cell", async () => {
    await code.page.locator(".notebook-editor .view-line", { hasText: "use: adult" }).click();
    await code.page.keyboard.press("End");
    await code.page.keyboard.press("ArrowLeft");
    await code.page.keyboard.press("Backspace");
    await code.page.locator(".notebook-editor .squiggly-error").first().waitFor();
    await eventually(async () => {
      await code.page.keyboard.press("Control+Space");
      await code.page
        .locator(".suggest-widget.visible .monaco-list-row", { hasText: "age" })
        .first()
        .click({ timeout: 5000 });
      return true;
    });
    await code.page.locator(".notebook-editor .squiggly-error").first().waitFor({ state: "detached" });
    await code.command("File: Revert File");
    await sidebar.tidy();
  });

  it("starts a new notebook on the project", async () => {
    await code.command("dqrule: New Notebook");
    await code.page.locator(".notebook-editor .kernel-label", { hasText: "dqrule" }).waitFor();
    await code.page.locator(".notebook-editor .view-line").last().click();
    await code.page.keyboard.insertText("rule counted\nfile: people.csv\nmetric: count(*)\nfail: < 3");
    await code.command("Notebook: Run All");
    await code
      .webview()
      .locator(".line", { hasText: /^passcounted/ })
      .waitFor();
    await code.command("View: Revert and Close Editor");
  });

  it("measures built-in and probed metrics, and shows those that are chosen", async () => {
    await sidebar.only("Metrics");
    await sidebar.open("staff");
    await code.inlineAction(sidebar.row("staff"), "Measure");
    await sidebar.row("records: 3").waitFor();
    await sidebar.row("Oldest: 51").waitFor();
    assert.equal(await sidebar.row("Unlisted: 1").count(), 0);

    await code.inlineAction(sidebar.row("staff"), "Choose Metrics");
    for (const label of ["Oldest", "Unlisted", "sum of age"]) await code.pick(label);
    await code.page.locator(".quick-input-widget").getByRole("button", { name: "OK" }).click();
    await sidebar.row("sum of age: 100").waitFor();
    await sidebar.row("Unlisted: 1").waitFor();
    assert.equal(await sidebar.row("Oldest: 51").count(), 0);
    await code.screenshot("metrics");
  });
});
