import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { chromium, type Page } from "playwright-core";
import { codeServerCommand } from "./install";

export interface HostOptions {
  /** Left out, no extension is installed. */
  extensions?: string;
  trusted?: boolean;
  settings?: object;
  env?: Record<string, string>;
  args?: string[];
  viewport?: { width: number; height: number };
  scale?: number;
}

export interface Host {
  /** `127.0.0.1:PORT`. */
  authority: string;
  page: Page;
  /** Everything that VS Code stores is under here. */
  home: string;
  stop(): Promise<void>;
}

export const VIEWPORT = { width: 1400, height: 900 };

const NEEDS = "These tests need Linux, and Chromium on PATH or its path in CHROMIUM.";

// A window lasts for one test, which is too short for optimised code to pay for its compiling.
const SHORT_LIVED = ["--disable-gpu", "--js-flags=--no-opt --no-maglev --min-semi-space-size=64"];

const QUIET_SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.reduceMotion": "on",
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "editor.cursorBlinking": "solid",
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "git.enabled": false,
  "security.workspace.trust.startupPrompt": "never",
  "testing.automaticallyOpenTestResults": "neverOpen",
  "telemetry.telemetryLevel": "off",
};

export function temporaryFolder(purpose: string): string {
  return mkdtempSync(join(tmpdir(), `dqrule-${purpose}-`));
}

export function removeFolder(folder: string): void {
  rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
}

export function writeSettings(home: string, settings: object): void {
  mkdirSync(join(home, "data", "User"), { recursive: true });
  writeFileSync(join(home, "data", "User", "settings.json"), JSON.stringify({ ...QUIET_SETTINGS, ...settings }));
}

function launchOf(home: string, extensions = join(home, "extensions")) {
  const [node, entry] = codeServerCommand();
  // These would hand the arguments to an editor that the tests were started from.
  const inherited = Object.entries(process.env).filter(([name]) => !/^(VSCODE_|NODE_OPTIONS$)/.test(name));
  return {
    node,
    args: [entry, "--user-data-dir", join(home, "data"), "--extensions-dir", extensions],
    env: { ...Object.fromEntries(inherited), XDG_CONFIG_HOME: home, XDG_DATA_HOME: home, EXTENSIONS_GALLERY: "{}" },
  };
}

export function installVsix(vsix: string, extensions: string): void {
  const home = temporaryFolder("install");
  const { node, args, env } = launchOf(home, extensions);
  try {
    execFileSync(node, [...args, "--install-extension", vsix], { env, stdio: "pipe" });
  } finally {
    removeFolder(home);
  }
}

function findChromium(): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const names = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"];
  const candidates = [process.env.CHROMIUM, ...names.flatMap((name) => folders.map((folder) => join(folder, name)))];
  return [...candidates, chromium.executablePath()].find((path) => path && existsSync(path));
}

/** Call it in a `before` hook. In CI nothing is skipped, so that a missing program fails its tests. */
export function skipWithoutCodeServer(hook: Mocha.Context): void {
  if (process.env.CI === "true" || (process.platform === "linux" && findChromium())) return;
  console.warn(`    Skipped. ${NEEDS}`);
  hook.skip();
}

/** Starts VS Code as a server on loopback, and a browser that can reach nothing else. */
export async function startCodeServer(options: HostOptions): Promise<Host> {
  const executablePath = findChromium();
  if (!executablePath) throw new Error(NEEDS);
  const home = temporaryFolder("vscode");
  writeSettings(home, options.settings ?? {});
  mkdirSync(join(home, "tmp"));
  const { node, args, env } = launchOf(home, options.extensions);
  args.push("--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-telemetry", "--disable-update-check");
  args.push("--disable-proxy", "--ignore-last-opened", ...(options.args ?? []));
  if (options.trusted ?? true) args.push("--disable-workspace-trust");
  // It leads a process group of its own, so that the extension host and the language server end with it.
  const server = spawn(node, args, { env: { ...env, TMPDIR: join(home, "tmp"), ...options.env }, detached: true });
  const ended = once(server, "exit");
  const kill = () => void (server.exitCode ?? server.signalCode ?? process.kill(-server.pid!, "SIGKILL"));
  process.once("exit", kill);

  let log = "";
  const listening = new Promise<string>((resolve, reject) => {
    server.stderr.on("data", (chunk) => (log += chunk));
    server.stdout.on("data", (chunk) => {
      const address = /listening on http:\/\/([\d.:]+)/.exec((log += chunk));
      if (address) resolve(address[1]);
    });
    void ended.then(() => reject(new Error(`code-server ended:\n${log}`)));
  });
  const launching = chromium.launch({
    executablePath,
    args: [...SHORT_LIVED, "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
  const stop = async () => {
    await launching.then((browser) => browser.close()).catch(() => {});
    kill();
    process.off("exit", kill);
    await ended;
    removeFolder(home);
  };
  try {
    const [authority, browser] = await Promise.all([listening, launching]);
    const page = await browser.newPage({
      viewport: options.viewport ?? VIEWPORT,
      deviceScaleFactor: options.scale,
      permissions: ["clipboard-read", "clipboard-write"],
    });
    page.setDefaultTimeout(Number(process.env.DQRULE_UI_TIMEOUT ?? 90_000));
    return { authority, page, home, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
