import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Report } from "../../server/src/run/report";
import { CLI } from "../support/project";
import { cellsOf, RuleLine } from "./rule-line";
import { SidebarDriver } from "./sidebar";
import { eventually, useWorkbench } from "./workbench";

describe("the shop, in the packaged extension", () => {
  // The whole of orders.dqrule fits on the screen.
  const code = useWorkbench({
    copy: "examples/shop",
    viewport: { width: 1400, height: 1100 },
    settings: { "editor.fontSize": 12, "editor.stickyScroll.enabled": false },
  });
  const rule = (name: string) => new RuleLine(code, `rule ${name}`);
  beforeEach(() => code.openFile("rules/orders.dqrule"));

  it("runs a rule from the gutter, and shows its reason on the line, its rows in the peek, and all of them in a grid", async () => {
    await rule("amount_is_positive").run();
    await rule("amount_is_positive").shows("reason", /^3 of 60 rows fail/);
    await rule("amount_is_positive").hasIcon("failed");
    const peek = await rule("amount_is_positive").openPeek();
    await peek.locator("tbody tr").first().waitFor();
    const rows = await cellsOf(peek.locator("tbody tr"), "td");
    assert.deepEqual(
      rows.map((row) => [row[0], row[3], row[6]]),
      [
        ["17106", "-35.5", "customer285@example.com"],
        ["17123", "0", "NULL"],
        ["17141", "-12.99", "customer141@example.com"],
      ],
    );
    await code.screenshot("shop peek");
    await peek.getByText("Open all failed rows").click();
    await code.webview().getByText("1–3 of 3 rows").waitFor();
    assert.deepEqual(await code.webview().locator(".tabulator-cell.marked").allTextContents(), [
      "-35.5",
      "0",
      "-12.99",
    ]);
    await code.screenshot("shop grid");
  });

  it("completes a column, and flags a threshold that the method does not take", async () => {
    await code.goToLineWith("expect: amount > 0");
    await code.page.keyboard.press("End");
    await code.page.keyboard.type(" AND custom");
    // The unknown column is marked once the table's columns have been read.
    await code.editor.locator(".squiggly-error").first().waitFor();
    await code.page.keyboard.press("Control+Space");
    await code.page.locator(".suggest-widget.visible .monaco-list-row", { hasText: "customer_id" }).first().click();
    await code.line("expect: amount > 0 AND customer_id").waitFor();
    await code.editor.locator(".squiggly-error").waitFor({ state: "detached" });

    await code.goToLineWith("warn: > 25%");
    await code.page.keyboard.press("End");
    await code.page.keyboard.press("Backspace");
    await code.editor.locator(".squiggly-error").first().waitFor();
    await code.command("Go to Next Problem (Error, Warning, Info)");
    await code.page.locator(".marker-widget", { hasText: /avg_7d.*%/ }).waitFor();
  });

  it("runs everything, with the results that the command line gives", async () => {
    await code.command("dqrule: Run All Rules");
    const { stdout } = spawnSync(process.execPath, [CLI, "run", "--format", "json", "--no-record"], {
      cwd: code.folder,
      encoding: "utf8",
    });
    const { results }: Report = JSON.parse(stdout);
    const count = (outcome: string) => results.filter((result) => result.outcome === outcome).length;
    const label = `dqrule: ${count("fail")} fail, ${count("warn")} warn, ${count("pass")} pass`;
    await code.page.locator(`.statusbar-item[aria-label^="${label}"]`).waitFor();
    for (const name of ["amount_is_positive", "customer_exists", "volume_is_steady"]) {
      const { message } = results.find(({ id }) => id === `orders.${name}`)!;
      await eventually(async () => (await (await rule(name).reason()).textContent())!.includes(message.slice(0, 30)));
    }
    await rule("present").shows("reason", /^warn: email: 1 of 60 rows fails/);
    await rule("status_is_known").shows("reason", /^denoised: 2 of 60 rows fail/);
    await rule("id_is_a_key").hasIcon("passed");
    const own = results.filter(({ dataset }) => dataset === "orders");
    const tally = ["fail", "warn", "pass"].map(
      (word) => `${own.filter(({ outcome }) => outcome === word).length} ${word}`,
    );
    await new RuleLine(code, "dataset orders").shows("lens", new RegExp(`${tally.join(", ")} · 2026-12-01`));
    await code.openContainer("Testing");
    await code.screenshot("shop results");
  });

  it("backtests a rule, and follows a threshold that is not saved", async () => {
    await rule("volume_is_steady").clickLens("History");
    const page = code.webview();
    await page.getByText("Nothing is recorded yet").waitFor();
    await page.getByRole("button", { name: "Backtest 90 days" }).click();
    await page
      .getByRole("status")
      .getByText(/^Would have fired on \d+ of 6\d days/)
      .waitFor();
    const raised = page.getByRole("table", { name: "Days to look at" }).locator("tr");
    assert.match((await raised.first().textContent())!, /^2026-12-01. warn60 rows, down 45%/);
    await raised.filter({ hasText: "2026-11-27" }).getByText("fail, denoised").waitFor();
    await code.screenshot("shop backtest");

    await code.command("View: Focus First Editor Group");
    await code.goToLineWith("fail: > 50%");
    for (const key of ["End", "ArrowLeft", "ArrowLeft", "Backspace", "4"]) await code.page.keyboard.press(key);
    await code.line("fail: > 40%").waitFor();
    await raised
      .first()
      .filter({ hasText: /2026-12-01. fail/ })
      .waitFor();

    await code.goToLineWith("metric: count(*)");
    for (const key of ["End", "Space", "+", "1"]) await code.page.keyboard.press(key);
    await page.getByText("The rule has changed since this backtest").waitFor();
    await code.screenshot("shop backtest outdated");
  });

  it("denoises a date from the peek, and switches the block off and deletes it in the Denoise view", async () => {
    const blocks = () => readFileSync(join(code.folder, "rules/denoise.dqrule"), "utf8");
    const before = blocks();
    await rule("customer_exists").run();
    await (await rule("customer_exists").openPeek()).getByText("Denoise this date").click();
    await code.answer("Denoise 2026-12-01 for orders.customer_exists", "A customer was merged.");
    const block =
      "\ndenoise orders_customer_exists_2026-12-01\n  date: 2026-12-01\n  rules: orders.customer_exists\n  reason: A customer was merged.\n";
    await eventually(() => blocks() === before + block);
    await code.page.locator('.statusbar-item[aria-label^="dqrule: 1 changed"]').waitFor();

    await code.openContainer("dqrule");
    await new SidebarDriver(code).only("Denoise");
    const view = await code.view("Denoise");
    await code.expand(code.treeItem("black_friday", view));
    await code.treeItem(/Creator\s*—/, view).waitFor();
    await code.screenshot("shop denoise");
    await code.treeItem("black_friday", view).locator(".monaco-tl-twistie").click();
    const added = code.treeItem("orders_customer_exists", view);
    await added.getByRole("checkbox").click();
    await eventually(() => blocks() === `${before + block}  active: false\n`);
    await code.inlineAction(added, "Delete");
    await eventually(() => blocks() === before);
  });

  it("keeps outcomes over a reload, and no failed row anywhere", async () => {
    await new RuleLine(code, "dataset orders").run();
    await new RuleLine(code, "dataset orders").shows("lens", /\d pass · /);
    await code.command("View: Close All Editors");
    await code.reload();
    await code.openFile("rules/orders.dqrule");
    await rule("amount_is_positive").shows("lens", /fail: 3 of 60 rows · 2026-12-01/);
    await new RuleLine(code, "dataset orders").shows("lens", /\d pass · /);
    await code.screenshot("shop reloaded");
    for (const folder of [code.host.home, join(code.folder, ".dqrule")]) {
      for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true }).filter((each) =>
        each.isFile(),
      )) {
        // VS Code is still running, and its temporary files come and go.
        const content = await readFile(join(entry.parentPath, entry.name)).catch(() => "");
        assert.ok(!content.includes("customer285"), entry.name);
      }
    }
    assert.equal(await code.editor.locator(".test-error-content-widget").count(), 0);
  });
});
