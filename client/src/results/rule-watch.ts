import type { LanguageClient } from "vscode-languageclient/node";
import { type RuleRef, type RuleVersion, RuleVersionRequest } from "../../../server/src/protocol/runs";

/** What has happened to a rule since a page read it, the gravest first. */
export type RuleChange = "measure" | "judging" | "run" | null;

/** Tells a page whether what it read of a rule still holds. */
export class RuleWatch {
  private read: Promise<RuleVersion | undefined> | undefined;

  constructor(
    private readonly client: LanguageClient,
    private readonly rule: RuleRef,
  ) {}

  /** Call it just before the page's own request, so that both see the same text. */
  reading(): void {
    this.read = this.version();
  }

  async change(): Promise<RuleChange> {
    const now = await this.version();
    const before = await this.read;
    if (now?.measure !== before?.measure) return "measure";
    if (now?.whole !== before?.whole) return "judging";
    return now?.ranAt === before?.ranAt ? null : "run";
  }

  async hasRun(): Promise<boolean> {
    return this.read !== undefined && (await this.version())?.ranAt !== (await this.read)?.ranAt;
  }

  /** A rule that is gone has none, which is a change like any other. Reading it again says why. */
  private version(): Promise<RuleVersion | undefined> {
    return this.client.sendRequest(RuleVersionRequest, this.rule).catch(() => undefined);
  }
}
