import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { FrameLocator, Locator, Page } from "playwright-core";
import { installedExtensions } from "../hosts/vscode/built";
import {
  type Host,
  type HostOptions,
  removeFolder,
  skipWithoutCodeServer,
  startCodeServer,
  temporaryFolder,
  VIEWPORT,
  writeSettings,
} from "../hosts/vscode/code-server";
import { CACHE, ROOT } from "../hosts/vscode/install";
import { copyProject, eventually, writeFiles } from "../hosts/vscode/projects";

export { eventually };

export interface WorkbenchOptions extends HostOptions {
  /** A project to copy, relative to the checkout: `examples/shop`. */
  copy?: string;
  files?: Record<string, string | Uint8Array>;
  /** Called with the folder before VS Code opens it. */
  prepare?: (folder: string) => void | Promise<void>;
}

const THEMES = { dark: "Dark Modern", light: "Light Modern", contrast: "Dark High Contrast" };
const THEME_CLASSES = { dark: "vs-dark", light: "vs", contrast: "hc-black" };

/**
 * Call it inside `describe`. The tests there share one VS Code with the packaged extension, but each gets a new window
 * on a new folder. VS Code keeps editors, results and trust by folder, so no test sees what another did.
 */
export function useWorkbench(options: WorkbenchOptions): Workbench {
  const workbench = new Workbench(options);
  before(async function () {
    this.timeout(900_000);
    skipWithoutCodeServer(this);
    await workbench.start();
  });
  beforeEach(async function () {
    this.timeout(300_000);
    this.currentTest!.timeout(300_000);
    await workbench.openNewFolder();
  });
  afterEach(async function () {
    if (this.currentTest!.state === "failed") await workbench.screenshot(`failed ${this.currentTest!.title}`);
  });
  after(() => workbench.stop());
  return workbench;
}

export class Workbench {
  folder!: string;
  host!: Host;
  page!: Page;
  private readonly parents: string[] = [];

  constructor(private readonly options: WorkbenchOptions) {}

  async start(): Promise<void> {
    this.host = await startCodeServer({ extensions: installedExtensions(), ...this.options });
    this.page = this.host.page;
  }

  async openNewFolder(): Promise<void> {
    const { copy, files = {}, prepare, settings = {}, viewport = VIEWPORT } = this.options;
    const parent = temporaryFolder("ui");
    this.parents.push(parent);
    this.folder = join(parent, basename(copy ?? "project"));
    mkdirSync(this.folder);
    if (copy) copyProject(join(ROOT, copy), this.folder);
    writeFiles(this.folder, files);
    await prepare?.(this.folder);
    await this.page.goto("about:blank");
    writeSettings(this.host.home, settings);
    await this.page.setViewportSize(viewport);
    await this.page.goto(`http://${this.host.authority}/?${new URLSearchParams({ folder: this.folder })}`);
    await this.page.locator(".explorer-folders-view").waitFor();
    await this.activated();
  }

  async stop(): Promise<void> {
    await this.host?.stop();
    this.parents.forEach(removeFolder);
  }

  /** By VS Code's own command, which stores the open editors first. The browser's reload may cut that short. */
  async reload(): Promise<void> {
    await Promise.all([this.page.waitForEvent("load"), this.command("Developer: Reload Window")]);
    await this.activated();
  }

  /** The palette lists the commands that exist as the text is typed, and ours come with the rules. */
  private async activated(): Promise<void> {
    const paths = readdirSync(this.folder, { recursive: true, encoding: "utf8" });
    const hasRules = paths.some((path) => this.holdsRules(path));
    await (hasRules ? this.statusItem("dqrule:") : this.page.locator('.activitybar a[aria-label^="dqrule"]')).waitFor();
  }

  private holdsRules(path: string): boolean {
    return /[^/]\.dqrule$/.test(path) && /^(dataset|rule) /m.test(readFileSync(join(this.folder, path), "utf8"));
  }

  /** Runs a command by its title in the palette: `dqrule: Choose Data Date`. */
  async command(title: string): Promise<void> {
    await this.choose(`>${title}`, title);
  }

  /** `path` is relative to the folder. */
  async openFile(path: string): Promise<void> {
    await this.choose(path, basename(path));
    await this.page.locator(`.editor-group-container.active .monaco-editor[data-uri$="/${path}"]`).first().waitFor();
    // The lenses push the lines down when they come, so a click before then lands on another line.
    if (this.holdsRules(path)) await this.editor.locator(".codelens-decoration:visible").first().waitFor();
  }

  async goToLine(line: number, column = 1): Promise<void> {
    await this.choose(`:${line}:${column}`, `line ${line}`);
  }

  /** Puts the cursor on the line on screen that holds `text`. A click would miss whenever a lens moves the lines. */
  async goToLineWith(text: string, column = 1): Promise<void> {
    const number = await this.page.waitForFunction(
      ([editor, wanted]) => {
        const lines = editor!.querySelectorAll<HTMLElement>(".view-line");
        const line = [...lines].find((each) => each.textContent!.replaceAll("\u00a0", " ").includes(wanted));
        const margin = editor!.querySelectorAll<HTMLElement>(".margin-view-overlays > div");
        return Number([...margin].find((row) => row.offsetTop === line?.offsetTop)?.textContent);
      },
      [await this.editor.elementHandle(), text] as const,
    );
    await this.goToLine(await number.jsonValue(), column);
  }

  private async choose(typed: string, label: string): Promise<void> {
    await this.page.locator(".command-center-center").click();
    await this.page.locator(".quick-input-widget input[type=text]").fill(typed);
    await this.quickPickRow(label).click();
  }

  quickPickRow(label: string | RegExp): Locator {
    return this.page.locator(".quick-input-widget .monaco-list-row:visible").filter({ hasText: label }).first();
  }

  async pick(label: string | RegExp): Promise<void> {
    await this.quickPickRow(label).click();
  }

  /** Answers the input box whose title or prompt holds `prompt`. */
  async answer(prompt: string | RegExp, text: string): Promise<void> {
    const input = this.page.locator(".quick-input-widget:visible", { hasText: prompt }).locator("input:visible").last();
    await input.fill(text);
    await input.press("Enter");
  }

  /** Shows a container of the activity bar: `dqrule`, `Testing`, `Explorer`. */
  async openContainer(name: string): Promise<void> {
    const icon = this.page.locator(`.activitybar .action-item:has(a.action-label[aria-label^="${name}"])`);
    if ((await icon.getAttribute("aria-expanded")) !== "true") await icon.click();
  }

  /** A view of the open container by its title, expanded. */
  async view(title: string): Promise<Locator> {
    const pane = this.page.locator(`.sidebar .pane:has(.pane-header[aria-label^="${title}"])`);
    const header = pane.locator(".pane-header");
    if ((await header.getAttribute("aria-expanded")) !== "true") await header.locator(".title").click();
    return pane;
  }

  treeItem(text: string | RegExp, within: Locator = this.page.locator(".sidebar")): Locator {
    return within.getByRole("treeitem").filter({ hasText: text }).first();
  }

  async expand(item: Locator): Promise<void> {
    if ((await item.getAttribute("aria-expanded")) !== "true") await item.locator(".monaco-tl-twistie").click();
  }

  /** Clicks one of the icons that a tree item shows under the mouse. */
  async inlineAction(item: Locator, title: string): Promise<void> {
    await item.hover();
    await item.locator(`.action-label[aria-label^="${title}"]`).click();
  }

  async contextAction(target: Locator, title: string): Promise<void> {
    await target.click({ button: "right" });
    await this.page.getByRole("menuitem", { name: title }).hover();
    await this.page.keyboard.press("Enter");
  }

  /** The content of the webview that is showing. */
  webview(): FrameLocator {
    return this.page.locator("iframe.webview.ready:visible").last().contentFrame().frameLocator("#active-frame");
  }

  get editor(): Locator {
    return this.page.locator(".editor-group-container.active .editor-instance > .monaco-editor");
  }

  line(text: string): Locator {
    return this.editor.locator(".view-line").filter({ hasText: text }).first();
  }

  /** The lines that are on screen. */
  async editorText(): Promise<string> {
    const lines = await this.editor
      .locator(".view-lines")
      .first()
      .locator(".view-line")
      .evaluateAll((all) => all.map((line) => [(line as HTMLElement).offsetTop, line.textContent] as [number, string]));
    const sorted = lines.sort(([a], [b]) => a - b).map(([, text]) => text);
    return sorted.join("\n").replaceAll("\u00a0", " ");
  }

  tab(title: string): Locator {
    return this.page.locator(".tabs-container .tab", { hasText: title });
  }

  async closeTab(title: string): Promise<void> {
    const tab = this.tab(title);
    await tab.click({ button: "middle" });
    await tab.waitFor({ state: "detached" });
  }

  async closePeek(): Promise<void> {
    const peek = this.page.locator(".zone-widget .peekview-actions");
    if (await peek.isVisible()) await peek.locator(".codicon-close").click();
    await peek.waitFor({ state: "hidden" });
  }

  notification(text: string | RegExp): Locator {
    return this.page.locator(".notification-list-item").filter({ hasText: text }).first();
  }

  statusItem(text: string | RegExp): Locator {
    return this.page.locator(".statusbar-item").filter({ hasText: text }).first();
  }

  async grantTrust(): Promise<void> {
    await this.page.locator('[id="status.workspaceTrust"]').click();
    await this.page
      .locator(".workspace-trust-editor .monaco-button", { hasText: /^Trust/ })
      .first()
      .click();
    await this.page.locator('[id="status.workspaceTrust"]').waitFor({ state: "detached" });
    await this.page.locator(".monaco-modal-editor-block .action-label.codicon-close").first().click();
    await this.page.locator(".monaco-modal-editor-block").waitFor({ state: "detached" });
  }

  async setTheme(theme: keyof typeof THEMES): Promise<void> {
    await this.command("Preferences: Color Theme");
    await this.page.getByPlaceholder("Select Color Theme").fill(THEMES[theme]);
    await this.pick(THEMES[theme]);
    await this.page.locator(`.monaco-workbench.${THEME_CLASSES[theme]}`).waitFor();
  }

  /** Saves `.cache/screenshots/NAME.png`. */
  async screenshot(name: string): Promise<string> {
    const path = join(CACHE, "screenshots", `${name.replace(/\W+/g, "-")}.png`);
    await this.page.screenshot({ path });
    return path;
  }
}
