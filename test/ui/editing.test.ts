import assert from "node:assert/strict";
import { eventually, useWorkbench } from "./workbench";

const RULES = `dataset recent
  table: orders

  rule has_customer
    failed_rows:
      SELECT o.*
      FROM \${tableName} o
      LEFT JOIN customers c ON c.id = o.customer_id
      WHERE

  rule positive
    expect: amuont > 0
    warn: > 0
    fail: > 2%

rule no_blank_email
  failed_rows: SELECT id FROM customers WHERE email = ''
`;

describe("editing in the packaged extension", () => {
  const code = useWorkbench({ copy: "examples/shop", files: { "rules/new.dqrule": RULES } });
  const holds = (text: string) => eventually(async () => (await code.editorText()).includes(text));
  const action = async (title: string) => {
    const row = code.page.locator(".action-widget .monaco-list-row", { hasText: title });
    await eventually(async () => {
      await code.page.keyboard.press("Escape");
      await code.page.keyboard.press("Control+.");
      await row.waitFor({ timeout: 5000 });
      return true;
    });
    await code.screenshot(`editing ${title}`);
    // The menu ignores the mouse until it has moved.
    await row.hover({ force: true });
    await row.click({ force: true });
  };

  it("completes one relation's columns", async () => {
    await code.openFile("rules/new.dqrule");
    await code.editor.locator(".squiggly-error").first().waitFor();
    await code.goToLine(9, 12);
    await code.page.keyboard.type(" c.");
    const rows = code.page.locator(".suggest-widget.visible .monaco-list-row");
    await rows.filter({ hasText: "email" }).waitFor();
    assert.equal(await rows.filter({ hasText: "amount" }).count(), 0);
    await code.screenshot("editing completion");
    await rows.filter({ hasText: "email" }).click();
    await holds("WHERE c.email");
    await code.page.keyboard.type(" IS NULL ");
  });

  it("leaves a misspelt column uncoloured, and fixes it", async () => {
    const colourOf = (line: string, word: string) =>
      code
        .line(line)
        .getByText(word)
        .last()
        .evaluate((span) => getComputedStyle(span).color);
    await eventually(
      async () => (await colourOf("customer_id", "customer_id")) !== (await colourOf("amuont", "amuont")),
    );
    await code.goToLine(12, 15);
    await action("Change to amount");
    await holds("expect: amount > 0");
    await eventually(async () => (await code.editor.locator(".squiggly-error").count()) === 0);
  });

  it("says what a rule does on hover", async () => {
    await code.goToLine(11, 10);
    await code.command("Show or Focus Hover");
    await code.page.locator(".monaco-hover:visible", { hasText: "more than 2% of the tested rows fail" }).waitFor();
    await code.screenshot("editing hover");
  });

  it("links a rule to a column that its query names", async () => {
    await code.goToLine(16, 8);
    await action("Link to table or column");
    await code.quickPickRow("customers.email").waitFor();
    await code.screenshot("editing link picker");
    await code.pick("customers.email");
    await holds("rule no_blank_email\n  table: customers\n  column: email\n  failed_rows");
  });

  it("shows a rule's SQL, and a built-in template's source", async () => {
    await code.goToLine(12, 8);
    await code.command("dqrule: Show SQL");
    await code.page.locator(".view-line", { hasText: /recent\.positive:\sfailed\srows/ }).waitFor();
    await code.screenshot("editing show sql");
    await code.openFile("rules/orders.dqrule");
    await code.line("not_null").getByText("not_null").click();
    await code.command("Go to Definition");
    await holds("template not_null(");
  });
});
