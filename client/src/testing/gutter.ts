import { type TestItem, TestRunRequest, type TestRunProfile } from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { type Icon, ICON_OF, MarkedRun } from "./marked-run";
import type { Test, TestTree } from "./tree";

interface Drawn {
  readonly icon: Icon;
  /** Of the run that drew it. */
  readonly order: number;
  isDimmed: boolean;
}

/**
 * Keeps the icons of the gutter and the Testing view equal to the server's results. VS Code takes each icon from the
 * newest run that touched the test, and a dataset's from only those of its rules that were in that run.
 */
export class Gutter {
  private readonly drawn = new WeakMap<TestItem, Drawn>();
  private readonly open = new Map<MarkedRun, number>();
  private begun = 0;
  private newest: MarkedRun | undefined;

  constructor(
    private readonly client: LanguageClient,
    private readonly tree: TestTree,
    private readonly profile: () => TestRunProfile,
  ) {}

  begin({ include, exclude, continuous }: TestRunRequest, name?: string): MarkedRun {
    // VS Code stores a run whose request it made itself, whatever it is told, and shows its icons after a reload.
    const request = new TestRunRequest(include, exclude, this.profile(), continuous, true);
    this.newest = new MarkedRun(this.tree.controller.createTestRun(request, name, false), this.client);
    this.open.set(this.newest, ++this.begun);
    return this.newest;
  }

  /** Gives each of these tests, and the blocks around them, the icon of its last result. */
  end(marked: MarkedRun, items: Iterable<TestItem>): void {
    const touched = new Set([...items, ...marked.icons.keys()]);
    for (const { parent } of touched) if (parent) touched.add(parent);
    const order = this.open.get(marked) ?? 0;
    // Children first, since a block needs an icon of its own only when theirs do not add up to it.
    for (const { item, node } of this.tree.all().toReversed()) {
      if (!touched.has(item) || !node.last) continue;
      const wanted = ICON_OF[node.last.outcome];
      if (!hasIcon(marked, item, wanted)) marked.mark(item, wanted);
      const icon = node.children.length > 0 ? wanted : (marked.icons.get(item) ?? wanted);
      if ((this.drawn.get(item)?.order ?? 0) <= order) this.drawn.set(item, { icon, order, isDimmed: false });
    }
    marked.run.end();
    this.open.delete(marked);
    this.catchUp();
  }

  /** For what no run of this window drew: results from before a reload, of a rule that moved, or of an edit undone. */
  catchUp(): void {
    if (this.open.size > 0) return;
    const tests = this.tree.all();
    const behind = tests.filter(({ item, node: { last } }) => {
      const drawn = this.drawn.get(item);
      return last && (drawn?.icon !== ICON_OF[last.outcome] || (drawn.isDimmed && !last.isStale));
    });
    if (behind.length > 0) return this.redraw(behind, tests);
    for (const { item, node } of tests) {
      const drawn = this.drawn.get(item);
      if (!drawn || drawn.isDimmed || !node.last?.isStale || node.children.length > 0) continue;
      drawn.isDimmed = true;
      this.tree.controller.invalidateTestResults(item);
    }
  }

  private redraw(behind: readonly Test[], tests: readonly Test[]): void {
    const reasons = this.newest?.reasons;
    const items = behind.map(({ item }) => item);
    const marked = this.begin(new TestRunRequest(items), "Last results");
    marked.log("Nothing was run. These are the last results.");
    // Only the newest run's reasons stand on their lines, so those that still hold are carried over.
    for (const test of tests) {
      const { last } = test.node;
      const results = last && !last.isStale ? (reasons?.get(test.item) ?? []) : [];
      for (const result of results) if (result.outcome === last?.outcome) marked.show(test, result);
    }
    this.end(marked, items);
  }
}

function hasIcon(marked: MarkedRun, item: TestItem, icon: Icon): boolean {
  return marked.icons.get(item) === icon || [...item.children].some(([, child]) => hasIcon(marked, child, icon));
}
