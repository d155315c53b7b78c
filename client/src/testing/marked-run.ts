import { Location, MarkdownString, type TestItem, TestMessage, type TestRun } from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import type { TestResult } from "../../../server/src/protocol/runs";
import { OUTCOMES } from "../shared/outcomes";
import { type Icon, ICON_OF } from "./icons";
import { headlineOf, PEEK_COMMANDS, peekOf } from "./peek";
import type { Test } from "./tree";

/** Within one run a test's icon can only move towards the end of this list. */
const ICONS: readonly Icon[] = ["passed", "skipped", "failed", "errored"];

/** One of VS Code's test runs, which is the only way to put an icon in the gutter or a reason on a line. */
export class MarkedRun {
  readonly icons = new Map<TestItem, Icon>();
  readonly reasons = new Map<TestItem, TestResult[]>();

  constructor(
    readonly run: TestRun,
    private readonly client: LanguageClient,
  ) {}

  /** A script's output must not be able to send control sequences. */
  log(text: string, item?: TestItem): void {
    const safe = `${text.trimEnd().replace(/[^\P{Cc}\n\t]/gu, "")}\n`.replaceAll("\n", "\r\n");
    this.run.appendOutput(safe, item && headerOf(item), item);
  }

  show(test: Test, result: TestResult): void {
    this.explain(test, result);
    if (!result.isRecheck && isQuiet(result)) this.mark(test.item, ICON_OF[result.outcome]);
  }

  /** Puts a result's words on its line. Only a failure, which cannot have them otherwise, gets its icon too. */
  explain({ item, root }: Test, result: TestResult): void {
    const { outcome, id, message, output = "", date, isRecheck, cause } = result;
    this.log(`${OUTCOMES[outcome].word.padEnd(8)}${id}${isRecheck ? ` on ${date}` : ""}  ${message}\n${output}`);
    if (isRecheck && isQuiet(result)) return;
    this.reasons.set(item, [...(this.reasons.get(item) ?? []), result]);
    if (isQuiet(result)) {
      // Output with a location is the only way to put words on the line of a test that has not failed.
      if (outcome === "no_data" || result.kind === "probe" || output) this.log(headlineOf(result), item);
      return;
    }
    const markdown = new MarkdownString(peekOf(result, root));
    markdown.isTrusted = { enabledCommands: PEEK_COMMANDS };
    const messages = [located(markdown, headerOf(item))];
    if (cause?.isInTemplate) {
      messages.push(located(`${id}: ${message}`, this.client.protocol2CodeConverter.asLocation(cause.location)));
    }
    this.mark(item, ICON_OF[outcome], messages);
  }

  mark(item: TestItem, icon: Icon, messages: TestMessage[] = []): void {
    const earlier = this.icons.get(item) ?? icon;
    this.icons.set(item, ICONS.indexOf(earlier) > ICONS.indexOf(icon) ? earlier : icon);
    if (icon === "failed" || icon === "errored") this.run[icon](item, messages);
    else this.run[icon](item);
  }
}

function isQuiet({ outcome }: TestResult): boolean {
  return ICON_OF[outcome] === "passed" || ICON_OF[outcome] === "skipped";
}

function located(text: string | MarkdownString, location: Location | undefined): TestMessage {
  return Object.assign(new TestMessage(text), { location });
}

/** A rule that `each` makes has the line of its block. */
function headerOf({ uri, range, parent }: TestItem): Location | undefined {
  return uri && range ? new Location(uri, range.start) : parent && headerOf(parent);
}
