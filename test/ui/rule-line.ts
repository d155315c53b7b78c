import type { Locator } from "playwright-core";
import { eventually, type Workbench } from "./workbench";

export const BAND = '.view-overlays [class*="TextEditorDecorationType"]';

const QUIET_MS = 1000;

/** What stands beside, on or above a line of the active editor. Monaco places all three by position alone. */
export class RuleLine {
  constructor(
    private readonly code: Workbench,
    private readonly text: string,
  ) {}

  /** Clicks the run icon in the gutter. */
  async run(): Promise<void> {
    // The lenses push the lines down when they come, and a click that they move under is lost.
    await this.lens();
    await (await this.glyph()).click();
  }

  async clickLens(title: string): Promise<void> {
    await this.shows("lens", new RegExp(title));
    // VS Code draws its lenses anew a moment after any change, and drops a click that is under way then.
    await (
      await this.lens()
    ).evaluate(
      (lens, quietMs) =>
        new Promise((resolve) => {
          let timer = setTimeout(resolve, quietMs);
          new MutationObserver(() => {
            clearTimeout(timer);
            timer = setTimeout(resolve, quietMs);
          }).observe(lens, { childList: true });
        }),
      QUIET_MS,
    );
    // When another extension starts, VS Code shows a copy of each lens for a moment, which is no link.
    await (await this.lens()).locator("a", { hasText: title }).click();
  }

  glyph(): Promise<Locator> {
    return this.nearest(".testing-run-glyph", 0);
  }

  /** The reason that a failure shows on the line. A click on it opens the peek. */
  reason(): Promise<Locator> {
    return this.nearest(".test-error-content-widget .inner", 0);
  }

  async lens(): Promise<Locator> {
    // VS Code drops a pending update of the lenses when the editor loses focus, and starts it again on its return.
    await this.code.editor.locator(".native-edit-context, textarea.inputarea").first().focus();
    return this.nearest(".codelens-decoration", -1);
  }

  async shows(part: "reason" | "lens", pattern: RegExp): Promise<void> {
    await eventually(async () => {
      const text = ((await (await this[part]()).textContent({ timeout: 1000 })) ?? "").replaceAll("\u00a0", " ");
      if (!pattern.test(text)) throw new Error(`The ${part} of "${this.text}" is "${text}", not ${pattern}.`);
      return true;
    });
  }

  async hasIcon(state: "passed" | "failed" | "error" | "skipped" | "run"): Promise<void> {
    const icon = `codicon-testing-${state}-`;
    await eventually(async () => (await (await this.glyph()).getAttribute("class", { timeout: 1000 }))!.includes(icon));
  }

  /** The amber band behind a warning. */
  band(): Promise<Locator> {
    return this.nearest(BAND, 0);
  }

  async openPeek(): Promise<Locator> {
    const peek = this.code.page.locator(".zone-widget.test-output-peek, .zone-widget .test-output-peek").first();
    if (!(await peek.isVisible())) await (await this.reason()).click({ position: { x: 8, y: 8 } });
    await peek.waitFor();
    return peek;
  }

  private nearest(selector: string, linesBelow: number): Promise<Locator> {
    const all = this.code.editor.locator(selector);
    return eventually(async () => {
      const line = (await this.code.line(this.text).boundingBox({ timeout: 1000 }))!;
      const wanted = line.y + line.height * (linesBelow + 0.5);
      const middles = await all.evaluateAll((found) =>
        found.map((each) => each.getBoundingClientRect()).map(({ top, height }) => top + height / 2),
      );
      const index = middles.findIndex((middle) => Math.abs(middle - wanted) < line.height / 2);
      if (index < 0) throw new Error(`There is no ${selector} at "${this.text}".`);
      return all.nth(index);
    });
  }
}

/** The text of each cell that is not a spacer, row by row. */
export async function cellsOf(rows: Locator, cell: string): Promise<string[][]> {
  const texts = await rows.evaluateAll(
    (all, selector) => all.map((row) => [...row.querySelectorAll(selector)].map((each) => each.textContent!.trim())),
    cell,
  );
  return texts.map((row) => row.filter(Boolean));
}
