import { type CancellationToken, CancellationTokenSource, MarkdownString, TestMessage, window } from "vscode";
import type { Disposable, Location, TestItem, TestRun, TestRunRequest } from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { RunProgress, RunRequest, type TestResult } from "../../../server/src/protocol/runs";
import { showError } from "../shared/commands";
import { messageOf } from "../shared/errors";
import { OUTCOMES } from "../shared/outcomes";
import type { DataDate } from "./data-date";
import { headlineOf, PEEK_COMMANDS, peekOf } from "./peek";
import type { Test, TestTree } from "./tree";

export class Runner {
  constructor(
    private readonly client: LanguageClient,
    private readonly tree: TestTree,
    private readonly date: DataDate,
  ) {}

  /** Gives the results that came in before the run ended or was stopped. */
  async run(request: TestRunRequest, token?: CancellationToken): Promise<TestResult[]> {
    // Not persisted, since VS Code would write the failed rows to disk with the messages.
    const run = this.tree.controller.createTestRun(request, this.date.chosen && `Data date ${this.date.chosen}`, false);
    const stop = new CancellationTokenSource();
    const listeners = [token, run.token].map((source) => source?.onCancellationRequested(() => stop.cancel()));
    try {
      await this.tree.sync();
      const tests = this.tree.leaves(request.include, request.exclude);
      const roots = new Set(tests.map((test) => test.root));
      const runs = [...roots].map((root) => {
        const own = tests.filter((test) => test.root === root);
        return this.runProject(run, root, own, stop.token);
      });
      return (await Promise.all(runs)).flat();
    } catch (error) {
      showError(error);
      return [];
    } finally {
      for (const listener of listeners) listener?.dispose();
      run.end();
    }
  }

  private async runProject(run: TestRun, root: string, tests: Test[], stop: CancellationToken): Promise<TestResult[]> {
    const datasets = this.tree.all().filter((test) => test.root === root && test.node.kind === "dataset");
    const items = new Map<string, TestItem[]>();
    for (const { node, item } of new Set([...tests, ...datasets])) {
      items.set(keyOf(node), [...(items.get(keyOf(node)) ?? []), item]);
    }
    const waiting = new Set(tests.map((test) => test.item));
    for (const item of waiting) run.started(item);

    const results: TestResult[] = [];
    const token = crypto.randomUUID();
    let shownNote: Disposable | undefined;
    const progress = this.client.onProgress(RunProgress, token, ({ results: finished, note }) => {
      if (note !== undefined) {
        shownNote?.dispose();
        shownNote = window.setStatusBarMessage(`$(loading~spin) ${note}`);
      }
      for (const result of finished) {
        results.push(result);
        // The `if_empty` result of a rule that stands alone has no dataset item to go to.
        const owners = items.get(keyOf(result)) ?? tests.filter(isAt(result)).map((test) => test.item);
        // Blocks that repeat a name share an id.
        const written = owners.filter((item) =>
          holds(item, this.client.protocol2CodeConverter.asLocation(result.location)),
        );
        for (const item of written.length > 0 ? written : owners) {
          waiting.delete(item);
          this.show(run, item, result, root);
        }
      }
    });
    let reason = "It did not run, because its text changed as the run began.";
    try {
      const ids = tests.map((test) => test.node.id);
      const { warnings } = await this.client.sendRequest(
        RunRequest,
        { root, ids, date: this.date.chosen, token },
        stop,
      );
      if (warnings.length > 0) void window.showWarningMessage(warnings.join(" "));
    } catch (error) {
      reason = messageOf(error);
    } finally {
      progress.dispose();
      shownNote?.dispose();
    }
    for (const item of waiting) {
      if (stop.isCancellationRequested) run.skipped(item);
      else run.errored(item, new TestMessage(reason));
    }
    return results;
  }

  private show(run: TestRun, item: TestItem, result: TestResult, root: string): void {
    const location = this.client.protocol2CodeConverter.asLocation(result.location);
    const log = `${OUTCOMES[result.outcome].word.padEnd(8)}${result.id}  ${result.message}\n${result.output ?? ""}`;
    run.appendOutput(forTerminal(log));

    if (result.outcome === "pass" || result.outcome === "skipped" || result.outcome === "no_data") {
      // Output with a location is the only way to put words on the line of a test that has not failed.
      const isWorthSaying = result.outcome === "no_data" || result.kind === "probe" || result.output;
      if (isWorthSaying) run.appendOutput(forTerminal(headlineOf(result)), location, item);
      return result.outcome === "pass" ? run.passed(item) : run.skipped(item);
    }
    const markdown = new MarkdownString(peekOf(result, root));
    markdown.isTrusted = { enabledCommands: PEEK_COMMANDS };
    const message = new TestMessage(markdown);
    message.location = location;
    if (result.outcome !== "error") return run.failed(item, message);
    if (!result.cause?.isInTemplate) return run.errored(item, message);
    const onTemplate = new TestMessage(`${result.id}: ${result.message}`);
    onTemplate.location = this.client.protocol2CodeConverter.asLocation(result.cause.location);
    run.errored(item, [message, onTemplate]);
  }
}

function keyOf({ kind, id }: { readonly kind: string; readonly id: string }): string {
  return `${kind} ${id}`;
}

function holds({ uri, range }: TestItem, location: Location): boolean {
  return uri?.toString() === location.uri.toString() && (range?.contains(location.range) ?? true);
}

function isAt({ id }: TestResult): (test: Test) => boolean {
  return ({ node }) => node.id === id || node.id.startsWith(`${id}.`);
}

/** A script's output must not be able to send control sequences. */
function forTerminal(text: string): string {
  return `${text.trimEnd().replace(/[^\P{Cc}\n\t]/gu, "")}\n`.replaceAll("\n", "\r\n");
}
