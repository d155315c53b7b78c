import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Report } from "../../server/src/run/report";
import { CLI } from "../support/project";
import { SidebarDriver } from "./sidebar";
import { eventually, useWorkbench } from "./workbench";

const SHARE = "templates/money/share_above.dqrule";

function git(folder: string, ...args: string[]): void {
  execFileSync("git", ["-c", "commit.gpgsign=false", "-c", "user.email=a@example.com", ...args], { cwd: folder });
}

function commit(folder: string, author: string, subject: string): void {
  git(folder, "add", ".");
  git(folder, "-c", `user.name=${author}`, "commit", "-qm", subject);
}

function commitTwice(folder: string): void {
  const text = readFileSync(join(folder, SHARE), "utf8");
  writeFileSync(join(folder, SHARE), text.replace("> 20", "> 10"));
  git(folder, "init", "-q");
  commit(folder, "Data team", "Add the rules");
  writeFileSync(join(folder, SHARE), text);
  commit(folder, "Finance team", "Allow more large orders");
}

describe("templates and rules in the sidebar of the packaged extension", () => {
  const code = useWorkbench({ copy: "examples/shop", prepare: commitTwice });
  const sidebar = new SidebarDriver(code);
  const resultsOf = (rule: string) => {
    const { stdout } = spawnSync(process.execPath, [CLI, "run", "--format", "json", "--no-record", "--rule", rule], {
      cwd: code.folder,
      encoding: "utf8",
    });
    return (JSON.parse(stdout) as Report).results.map(({ id, outcome, value, tested }) => ({
      id,
      outcome,
      value,
      tested,
    }));
  };

  it("runs a group of rules, and shows a template's rules and log through a rename, a commit and an Undo", async () => {
    await code.openContainer("dqrule");
    await sidebar.row("share_above").waitFor();
    await code.screenshot("sidebar first look");
    await sidebar.only("Rules");
    await sidebar.titleAction("Rules", "Group Rules by Owner");
    await sidebar.open("sales-data");
    await code.inlineAction(sidebar.row("sales-data"), "Run");
    await sidebar.row("orders.amount_is_positive").getByText("fail · 3 of 60 rows").waitFor();
    await sidebar.row("orders.few_large_orders").getByText(/^pass/).waitFor();
    await code.screenshot("sidebar rules");

    await sidebar.only("Templates");
    await sidebar.row("share_above").click();
    const page = await sidebar.page("share_above");
    await page.getByRole("row", { name: /orders.few_large_orders pass/ }).waitFor();
    await page.getByText(/Allow more large orders · Finance team/).waitFor();
    assert.deepEqual(await page.locator("details[open] :is(.removed, .added)").allTextContents(), [
      "-  fail: > 10",
      "+  fail: > 20",
    ]);
    await code.screenshot("sidebar template");

    await code.contextAction(sidebar.row("share_above"), "Rename…");
    await code.answer("Rename share_above", "share_over");
    await (await sidebar.page("share_over")).getByText("not committed yet").waitFor();
    await page.getByText(/Allow more large orders · Finance team/).waitFor();
    commit(code.folder, "Data team", "Find a better name");
    await page.getByText(/Find a better name · Data team/).waitFor();
    await code.command("dqrule: Undo Last Sidebar Change");
    await sidebar.page("share_above");
    await page.getByRole("link", { name: "orders.few_large_orders" }).click();
    await code.line("use: share_above(amount").waitFor();
  });

  it("searches, and inserts a rule at the cursor", async () => {
    await code.openFile("rules/customers.dqrule");
    await code.goToLineWith("use: unique(email)");
    await sidebar.titleAction("Templates", "Search Templates");
    await code.answer("Search templates", "white space empty");
    await sidebar.row("share_above").waitFor({ state: "detached" });
    await sidebar.row("not_blank").click();
    await (await sidebar.page("not_blank")).getByRole("button", { name: "Insert Rule" }).click();
    await code.line("use: not_blank(column)").waitFor();
    await code.page.keyboard.type("email");
    await code.page.keyboard.press("Escape");
    await code.screenshot("sidebar insert");
    await code.command("File: Save");
    await sidebar.saved(
      "rules/customers.dqrule",
      /unique\(email\)\n\n {2}rule not_blank\n {4}use: not_blank\(email\)\n\n {2}rule joined/,
    );
    await sidebar.titleAction("Templates", "Clear Template Search");
    await sidebar.row("share_above").waitFor();
  });

  it("creates a folder and a template in it, then renames, moves and deletes the folder", async () => {
    await sidebar.titleAction("Templates", "New Template Folder");
    await code.answer("New folder", "volume checks");
    await code.contextAction(sidebar.row("volume checks"), "New Template…");
    const form = await sidebar.fill("New template", {
      Name: "steady_total",
      "The SQL is": "metric",
      SQL: "sum(${column})",
      Check: "auto",
    });
    assert.deepEqual(await form.getByLabel("Verification").locator("option").allTextContents(), ["dynamic"]);
    await sidebar.fill("New template", { Check: "fluctuation", Verification: "avg_7d", "Fail when": "> 50" });
    await form.getByText("verify: avg_7d takes > n%").waitFor();
    await code.screenshot("sidebar template form");
    await sidebar.submit("New template", { "Fail when": "> 50%" });
    await sidebar.saved(
      "templates/volume checks/steady_total.dqrule",
      "template steady_total(column: column)\n  metric: sum(${column})\n  verify: avg_7d\n  fail: > 50%\n",
    );
    await code.line("template steady_total").waitFor();
    await sidebar.reaches("steady_total", 3);

    await code.contextAction(sidebar.row("volume checks"), "Rename…");
    await code.answer("Rename volume checks", "totals");
    await code.contextAction(sidebar.row("totals"), "Move to Folder…");
    await code.pick("templates/money");
    await sidebar.saved("templates/money/totals/steady_total.dqrule", /^template/);
    await sidebar.reaches("totals", 3);
    await code.contextAction(sidebar.row("totals"), "Delete");
    await sidebar.row("totals").waitFor({ state: "detached" });
    await eventually(() =>
      ["volume checks", "totals", "money/totals"].every(
        (folder) => !existsSync(join(code.folder, "templates", folder)),
      ),
    );
  });

  it("copies a built-in template, drags it to a folder, and undoes that", async () => {
    await sidebar.only("Templates");
    await sidebar.open("completeness");
    await code.contextAction(sidebar.row("always_null"), "Copy Template…");
    await sidebar.submit("Copy always_null", { Name: "masked", Folder: "" });
    await sidebar.saved("templates/masked.dqrule", /^template masked\(column: column\)/);
    await code.line("template masked").waitFor();
    await sidebar.drag("masked", "money");
    await sidebar.saved("templates/money/masked.dqrule", /^template masked/);
    await sidebar.reaches("masked", 3);
    await code.command("Notifications: Show Notifications");
    await code.notification("Moved masked").getByRole("button", { name: "Undo" }).click();
    await sidebar.saved("templates/money/masked.dqrule", undefined);
    await sidebar.reaches("masked", 2);
    await code.inlineAction(sidebar.row("masked"), "Edit");
    await code.line("template masked").waitFor();
    assert.equal(await code.editor.locator(".squiggly-error").count(), 0);
  });

  it("lists a template's rules before deleting it, and brings it back from the keyboard", async () => {
    const text = sidebar.read(SHARE);
    await sidebar.only("Templates");
    await code.contextAction(sidebar.row("share_above"), "Delete");
    const dialog = code.page.locator(".monaco-dialog-box", { hasText: "orders.few_large_orders" });
    await dialog.waitFor();
    await code.screenshot("sidebar delete");
    await dialog.getByRole("button", { name: "Delete" }).click();
    await sidebar.row("share_above").waitFor({ state: "detached" });
    await sidebar.saved(SHARE, undefined);
    await sidebar.row("completeness").click();
    await code.page.keyboard.press("Control+z");
    await sidebar.saved(SHARE, text);
    await sidebar.row("share_above").waitFor();
  });

  it("generates a template from a rule, whose result is unchanged", async () => {
    const before = resultsOf("orders.customer_exists");
    await code.openFile("rules/orders.dqrule");
    await code.contextAction(code.line("rule customer_exists"), "Generate Template from Rule…");
    await sidebar.fill("Generate a template from customer_exists", { Name: "has_parent" });
    await code.screenshot("sidebar generate");
    await sidebar.submit("Generate a template from customer_exists");
    await sidebar.saved(
      "rules/orders.dqrule",
      /rule customer_exists\n {4}use: has_parent\(customer_id, customers, id\)\n\n/,
    );
    assert.deepEqual([resultsOf("orders.customer_exists"), before[0]!.value], [before, "1"]);
  });

  it("creates rules for many columns, of the types that fit", async () => {
    await sidebar.only("Templates");
    await code.contextAction(sidebar.row("share_above"), "Batch Create Rules…");
    await code.pick("orders.amount");
    await code.pick("deliveries.weight_kg");
    assert.equal(await code.quickPickRow("email").count(), 0);
    await code.screenshot("sidebar batch");
    await code.page.locator(".quick-input-widget").getByRole("button", { name: "OK" }).click();
    await sidebar.submit("Batch create: share_above", { Limit: "1000", Library: "money/limits" });
    assert.deepEqual(
      resultsOf("*.share_above.*").map(({ id, outcome }) => `${id} ${outcome}`),
      ["deliveries.share_above.weight_kg pass", "orders.share_above.amount pass"],
    );
    await sidebar.only("Rules");
    await sidebar.open("money", "limits");
    await sidebar.row("orders.share_above.amount").waitFor();
  });

  it("previews a table, and starts a new rule from one of its columns", async () => {
    await sidebar.only("Sources");
    await sidebar.open("shop", "orders", "Files", "deliveries");
    await sidebar
      .row("weight_kg")
      .getByText(/DECIMAL/i)
      .waitFor();
    await code.inlineAction(sidebar.row("customers"), "Preview Rows");
    await (await sidebar.page("customers")).getByText("customer1@example.com").waitFor();
    await code.screenshot("sidebar sources");
    await code.inlineAction(sidebar.row("amount"), "New Rule");
    const form = await sidebar.fill("New rule", { Template: "in_range" });
    await form.getByText("Give min, max or both").waitFor();
    assert.ok(await form.getByRole("button", { name: "Add Rule" }).isDisabled());
    await sidebar.fill("New rule", { Max: "500" });
    await code.screenshot("sidebar rule form");
    await sidebar.submit("New rule");
    await sidebar.saved("rules/orders.dqrule", /rule amount_in_range\n {4}use: in_range\(amount, max = 500\)\n$/);
    await code.line("rule amount_in_range").waitFor();
  });

  it("makes a rule of custom SQL from the palette, linked to what the query names", async () => {
    await code.command("dqrule: New Rule");
    const sql = "SELECT *\nFROM customers\nWHERE email NOT LIKE '%@%'";
    const form = await sidebar.fill("New rule", { Kind: "custom", SQL: sql, "Save failed rows": true, Name: "no_at" });
    assert.deepEqual(
      [await form.getByLabel("Linked table").inputValue(), await form.getByLabel("Linked column").inputValue()],
      ["customers", "email"],
    );
    await code.screenshot("sidebar custom rule form");
    await sidebar.submit("New rule");
    await code.line("rule no_at").waitFor();
    assert.equal(resultsOf("customers.no_at")[0]!.value, "1");
  });

  it("suggests rules for a table, and for a data file in the Explorer", async () => {
    await sidebar.only("Sources");
    await sidebar.open("shop");
    await code.openFile("rules/orders.dqrule");
    await code.inlineAction(sidebar.row("orders"), "Suggest Rules");
    await sidebar.saved("rules/orders.dqrule", /blocking: false\n\n {2}# .*\n {2}rule /);
    await code.editor.locator(".view-line", { hasText: /^\s+#/ }).first().waitFor();
    await code.screenshot("sidebar suggest");
    await code.inlineAction(sidebar.row("orders"), "Suggest Rules");
    await code.notification("nothing new to suggest for orders").waitFor();
    await code.openContainer("Explorer");
    await code.expand(sidebar.row("data"));
    const before = sidebar.read("rules/deliveries.dqrule")!;
    await code.contextAction(sidebar.row("deliveries.csv"), "Suggest Rules");
    await code.tab("deliveries.dqrule").waitFor();
    assert.ok(sidebar.read("rules/deliveries.dqrule")!.startsWith(`${before}\n  # `));
  });
});
