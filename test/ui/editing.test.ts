import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { eventually, useWorkbench, type Workbench } from "./workbench";

const RULES = `dataset recent
  table: orders

  rule has_customer
    failed_rows:
      SELECT o.*
      FROM \${tableName} o
      LEFT JOIN customers c ON c.id = o.customer_id
      WHERE c.id IS NULL

  rule positive
    expect: amuont > 0
    warn: > 0
    fail: > 2%

rule no_blank_email
  failed_rows: SELECT id FROM customers WHERE email = ''
`;

const SCRIPTED = `dataset scripted
  table: orders
  rule counted
    python:
      def process():
          return 'OK'
  rule queried
    failed_rows:
      SELECT id FROM orders
      WHERE id < 0
    warn: > 0`;

const PARCELS = {
  "parcels.csv": "sku,qty\na,1\nb,-2\n",
  "rules/parcels.dqrule": "dataset parcels\n  file: parcels.csv\n  rule r\n    use: negative_parcels\n",
  "templates/parcels.dqrule": "template negative_parcels\n  failed_rows: FROM PARCELS WHERE qty < 0\n",
  "parcels.ipynb": JSON.stringify({
    nbformat: 4,
    nbformat_minor: 4,
    metadata: { language_info: { name: "dqrule" } },
    cells: [
      {
        cell_type: "code",
        metadata: {},
        outputs: [],
        source: ["rule c\n", "  file: parcels.csv\n", "  failed_rows: FROM parcels"],
      },
    ],
  }),
};

const KEY_MS = 80;
const OWN_LOOK_MS = 1500;

/** Picks from the menu of Ctrl+. */
async function action(code: Workbench, title: string): Promise<void> {
  const row = code.page.locator(".action-widget .monaco-list-row", { hasText: title });
  // VS Code looks for actions by itself a moment after the cursor or a mark moves, and drops a look that is under way.
  await code.page.waitForTimeout(OWN_LOOK_MS);
  await code.page.keyboard.press("Control+.");
  await row.waitFor();
  await code.screenshot(`editing ${title}`);
  // The menu ignores the mouse until it has moved.
  await row.hover({ force: true });
  await row.click({ force: true });
}

describe("editing in the packaged extension", () => {
  const files = { "rules/new.dqrule": RULES, "rules/scripted.dqrule": SCRIPTED, ...PARCELS };
  const code = useWorkbench({ copy: "examples/shop", files });
  const holds = (text: string) =>
    eventually(async () => {
      const shown = await code.editorText();
      assert.ok(shown.includes(text), `${JSON.stringify(text)} is not in\n${shown}`);
      return true;
    });
  const suggestion = (label: string) =>
    code.page
      .locator(".suggest-widget.visible .monaco-list-row")
      .filter({ has: code.page.getByText(label, { exact: true }) });
  const type = (text: string) => code.page.keyboard.type(text, { delay: KEY_MS });
  const press = (key: string) => code.page.keyboard.press(key);

  /** The engine's mark on the misspelt column shows that the catalog has come. */
  async function openChecked(): Promise<void> {
    await code.openFile("rules/new.dqrule");
    await code.editor.locator(".squiggly-error").waitFor();
  }

  it("completes one relation's columns, and a column after a key that is typed at speed", async () => {
    await openChecked();
    await code.goToLine(9, 25);
    await type(" AND c.");
    await suggestion("email").waitFor();
    assert.equal(await suggestion("amount").count(), 0);
    await code.screenshot("editing completion");
    await suggestion("email").click();
    await holds("AND c.email");
    await type(" IS NULL");

    for (const name of ["a", "b"]) {
      await code.goToLine(3);
      await type(`  rule ${name}\nexpect: amo`);
      await suggestion("amount").click();
      await type(" > 0\n");
      await holds(`  rule ${name}\n    expect: amount > 0\n`);
      await code.goToLine(2, 16);
      await press("Enter");
      await press("Shift+Home");
      await press("Delete");
    }
  });

  it("opens no list after an operator and a space, where Enter would accept it in place of the number", async () => {
    await openChecked();
    await code.goToLine(12, 23);
    await type(" AND id > ");
    await code.page.waitForTimeout(OWN_LOOK_MS);
    assert.equal(await code.page.locator(".suggest-widget.visible").count(), 0);
    await code.page.keyboard.type("7\n");
    await holds("amuont > 0 AND id > 7\n");
  });

  it("leaves a misspelt column uncoloured, fixes it, and marks it again after Undo", async () => {
    await openChecked();
    const colourOf = (word: string) =>
      code
        .line(word)
        .getByText(word)
        .last()
        .evaluate((span) => getComputedStyle(span).color);
    await eventually(async () => (await colourOf("customer_id")) !== (await colourOf("amuont")));
    await code.goToLine(12, 15);
    await action(code, "Change to amount");
    await holds("expect: amount > 0");
    await code.editor.locator(".squiggly-error").waitFor({ state: "detached" });
    await press("Control+z");
    await holds("expect: amuont > 0");
    await code.editor.locator(".squiggly-error").waitFor();
  });

  it("says what a rule does on hover, and links another to a column that its query names", async () => {
    await openChecked();
    await code.goToLine(11, 10);
    await code.command("Show or Focus Hover");
    await code.page.locator(".monaco-hover:visible", { hasText: "more than 2% of the tested rows fail" }).waitFor();
    await code.screenshot("editing hover");
    await code.goToLine(16, 8);
    await action(code, "Link to table or column");
    await code.quickPickRow("customers.email").waitFor();
    await code.screenshot("editing link picker");
    await code.pick("customers.email");
    await holds("rule no_blank_email\n  table: customers\n  column: email\n  failed_rows");
  });

  it("shows a rule's SQL, and a built-in template's source", async () => {
    await openChecked();
    await code.goToLine(12, 8);
    await code.command("dqrule: Show SQL");
    await code.page.locator(".view-line", { hasText: /recent\.positive:\sfailed\srows/ }).waitFor();
    await code.screenshot("editing show sql");
    await code.openFile("rules/orders.dqrule");
    await code.goToLineWith("    use: not_null", 12);
    await code.command("Go to Definition");
    await holds("template not_null(");
  });

  it("comments a line in its own language, and takes the comment back", async () => {
    await code.openFile("rules/scripted.dqrule");
    // Until the grammar has loaded, a line is one span.
    await code.line("WHERE").getByText("WHERE", { exact: true }).waitFor();
    const commented = { 6: "# return 'OK'", 10: "-- WHERE id < 0", 11: "# warn: > 0" };
    for (const [line, text] of Object.entries(commented)) {
      await code.goToLine(Number(line));
      await press("Control+/");
      await holds(`  ${text}`);
      await press("Control+/");
      await holds(SCRIPTED);
    }
  });

  it("moves the next rule out of the one above: typed, as a snippet, and by a fix", async () => {
    await openChecked();
    await code.goToLine(9, 25);
    await type(" \n\nrule typed\nexpect: id > 0\n\n");
    await holds("\n  rule typed\n    expect: id > 0\n");
    await type("rule-for");
    await suggestion("rule-forbid").click();
    await holds("\n  rule not_shipped_early\n    forbid: shipped_at < ordered_at\n");
    await type("named");
    await press("Tab");
    await type("id < 0");
    await holds("\n  rule named\n    forbid: id < 0\n");

    await code.openFile("rules/scripted.dqrule");
    await code.goToLine(11, 14);
    await code.page.keyboard.insertText("\nrule pasted");
    await holds("\n    rule pasted");
    await code.editor.locator(".squiggly-error").first().waitFor();
    await action(code, "Move this rule out");
    await holds("\n  rule pasted");
  });

  it("renames a dataset on disk, in a template and a closed notebook too", async () => {
    const read = (file: string) => readFileSync(join(code.folder, file), "utf8");
    await code.openFile("rules/parcels.dqrule");
    await code.editor.locator(".codelens-decoration").first().waitFor();
    await code.goToLine(1, 10);
    await press("F2");
    const input = code.page.locator(".rename-box input:visible");
    await input.fill("boxes");
    await input.press("Enter");
    await eventually(() => {
      assert.match(read("rules/parcels.dqrule"), /^dataset boxes\n/);
      assert.match(read("templates/parcels.dqrule"), /FROM boxes WHERE/);
      assert.equal(read("parcels.ipynb"), PARCELS["parcels.ipynb"].replace("FROM parcels", "FROM boxes"));
      return true;
    });
    await code.screenshot("editing rename");
  });
});
