// From a click on the gutter's run icon to the reason on the rule's line, on the example, in real VS Code.
// The floor is an extension whose one test fails at once: all of its time is VS Code's own.
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { installedExtensions } from "../test/hosts/vscode/built";
import { removeFolder, temporaryFolder } from "../test/hosts/vscode/code-server";
import { writeFiles } from "../test/hosts/vscode/projects";
import { RuleLine } from "../test/ui/rule-line";
import { Workbench } from "../test/ui/workbench";
import { percentile } from "./support/measure";

const WARM_UP = 3;
const CLICKS = Number(process.argv[2] ?? 20);
const REASON = ".test-error-content-widget";

const FLOOR = {
  "floor/package.json": JSON.stringify({
    ...{ name: "floor", publisher: "bench", version: "1.0.0", engines: { vscode: "^1.100.0" } },
    ...{ main: "main.js", activationEvents: ["onStartupFinished"] },
  }),
  "floor/main.js": `const vscode = require("vscode");
    const controller = vscode.tests.createTestController("floor", "floor");
    const item = controller.createTestItem("a", "a", vscode.Uri.joinPath(vscode.workspace.workspaceFolders[0].uri, "floor.txt"));
    item.range = new vscode.Range(0, 0, 0, 1);
    controller.items.add(item);
    controller.createRunProfile("Run", vscode.TestRunProfileKind.Run, (request) => {
      const run = controller.createTestRun(request, undefined, false);
      run.failed(item, Object.assign(new vscode.TestMessage("fails"), { location: new vscode.Location(item.uri, item.range) }));
      run.end();
    }, true);`,
};

// Runs in the page, so that the time holds none of the test driver's.
const STOPWATCH = `window.elapsed = new Promise((resolve) => addEventListener("mousedown", ({ timeStamp }) => {
  const observer = new MutationObserver(() => {
    if (!document.querySelector("${REASON}")) return;
    observer.disconnect();
    resolve(performance.now() - timeStamp);
  });
  observer.observe(document.body, { childList: true, subtree: true });
}, { once: true, capture: true })); 0`;

async function clickTimes(code: Workbench, file: string, line: string): Promise<number[]> {
  await code.openFile(file);
  if (file.endsWith(".dqrule")) await new RuleLine(code, line).lens();
  const times: number[] = [];
  while (times.length < WARM_UP + CLICKS) {
    const glyph = await new RuleLine(code, line).glyph();
    await code.page.evaluate(STOPWATCH);
    await glyph.click();
    await code.page.locator(REASON).waitFor();
    times.push(await code.page.evaluate<number>("window.elapsed"));
    await code.command("Test: Clear All Results");
    await code.page.locator(REASON).waitFor({ state: "detached" });
  }
  console.error(`${file}: ${times.map(Math.round).join(" ")}`);
  return times;
}

async function main(): Promise<void> {
  const extensions = temporaryFolder("bench");
  const installed = installedExtensions();
  const ours = readdirSync(installed).find((name) => name.startsWith("dqrule"))!;
  cpSync(join(installed, ours), join(extensions, ours), { recursive: true });
  writeFiles(extensions, FLOOR);
  const code = new Workbench({ copy: "examples/shop", files: { "floor.txt": "a test\n" }, extensions });
  try {
    await code.start();
    await code.openNewFolder();
    const cases = {
      "VS Code alone": await clickTimes(code, "floor.txt", "a test"),
      "a rule on SQLite": await clickTimes(code, "rules/orders.dqrule", "rule amount_is_positive"),
      "a rule on CSV": await clickTimes(code, "rules/deliveries.dqrule", "rule sent_before_delivered"),
    };
    const rank = (times: number[], share: number) => percentile(times.slice(WARM_UP), share);
    const rows = Object.entries(cases).map(([name, times]) => ({
      name,
      "first, ms": Math.round(times[0]),
      "median, ms": Math.round(rank(times, 0.5)),
      "90th percentile, ms": Math.round(rank(times, 0.9)),
      "times the floor": Number((rank(times, 0.5) / rank(cases["VS Code alone"], 0.5)).toFixed(2)),
    }));
    console.table(rows);
  } finally {
    await code.stop();
    removeFolder(extensions);
  }
}

void main();
