import { downloadAndUnzipVSCode, runTests } from "@vscode/test-electron";
import { join } from "node:path";
import { removeFolder, skipWithoutCodeServer, startCodeServer, temporaryFolder, writeSettings } from "./code-server";
import { CACHE, ROOT } from "./install";

/** Opens a `.code-workspace` file in real VS Code with the checkout's extension, and calls a script's `run()` there. */
export async function runInExtensionHost(hook: Mocha.Context, script: string, workspace: string): Promise<void> {
  const desktop = await desktopVsCode();
  if (!desktop) skipWithoutCodeServer(hook);
  console.log(
    `    In ${desktop ? "desktop VS Code" : "code-server. Desktop VS Code is not tried in CI, or with no screen"}.`,
  );
  await (desktop ? runOnDesktop(desktop, script, workspace) : runInCodeServer(script, workspace));
}

async function desktopVsCode(): Promise<string | undefined> {
  const hasScreen = process.platform !== "linux" || process.env.DISPLAY || process.env.WAYLAND_DISPLAY;
  if (process.env.CI === "true" || !hasScreen) return undefined;
  try {
    return await downloadAndUnzipVSCode({ cachePath: join(CACHE, "vscode") });
  } catch (error) {
    const advice = "To test in code-server instead, set CI=true.";
    throw new Error(`Desktop VS Code could not be downloaded: ${String(error)}\n${advice}`, { cause: error });
  }
}

async function runOnDesktop(vscodeExecutablePath: string, script: string, workspace: string): Promise<void> {
  const home = temporaryFolder("vscode");
  writeSettings(home, {});
  try {
    await runTests({
      vscodeExecutablePath,
      extensionDevelopmentPath: ROOT,
      extensionTestsPath: script,
      launchArgs: [workspace, `--user-data-dir=${join(home, "data")}`, `--extensions-dir=${join(home, "extensions")}`],
    });
  } finally {
    removeFolder(home);
  }
}

async function runInCodeServer(script: string, workspace: string): Promise<void> {
  const { page, authority, stop } = await startCodeServer({ args: ["--vscode-option", "enable-smoke-test-driver"] });
  try {
    const log: string[] = [];
    await page.exposeFunction("codeAutomationLog", (_: string, parts: unknown[]) => log.push(parts.join(" ")));
    await page.exposeFunction("codeAutomationExit", (code: number) => page.evaluate(`window.exited = [${code}]`));
    const remote = (path: string) => `vscode-remote://${authority}${path}`;
    const payload = JSON.stringify([
      ["extensionDevelopmentPath", remote(ROOT)],
      ["extensionTestsPath", remote(script)],
    ]);
    await page.goto(`http://${authority}/?${new URLSearchParams({ workspace, payload })}`);
    const exited = await page.waitForFunction("window.exited", undefined, { timeout: 900_000, polling: 200 });
    const [code] = (await exited.jsonValue()) as [number];
    if (code !== 0) throw new Error(`The extension host ended with code ${code}:\n${log.join("\n")}`);
  } finally {
    await stop();
  }
}
