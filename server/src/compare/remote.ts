import type { ChildProcess } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { EngineError, type Row } from "../engines/engine";
import { forkProgram } from "../engines/host/fork";
import type { Call, Reply } from "./messages";
import type { BreakBatch, Comparison, ComparisonPlan, Side } from "./plan";

/** A comparison in a child process, which can neither stall nor crash this one. Stopping it is a kill. */
export class RemoteComparison implements Comparison {
  private readonly scratch = mkdtempSync(join(tmpdir(), "dqrule-match-"));
  private readonly child: ChildProcess;
  private readonly exited: Promise<void>;
  private ending: Reply | undefined;
  private settle: ((reply: Reply) => void) | undefined;
  private readonly kill = (): void => void this.child.kill("SIGKILL");

  private constructor(private readonly signal: AbortSignal | undefined) {
    const { child, ended } = forkProgram("compare-host.js");
    this.child = child.on("message", (reply: Reply) => this.settle?.(reply));
    signal?.addEventListener("abort", this.kill);
    this.exited = ended.then((how) => {
      const error = signal?.aborted
        ? { kind: "cancelled" as const, message: "The comparison was stopped." }
        : { kind: "source" as const, message: `The process that compares the rows ${how}. Run again to retry.` };
      this.ending = { error };
      this.settle?.(this.ending);
    });
  }

  static async open(plan: ComparisonPlan, signal?: AbortSignal): Promise<Comparison> {
    const comparison = new RemoteComparison(signal);
    try {
      await comparison.call({ call: "open", plan, scratch: comparison.scratch });
      return comparison;
    } catch (error) {
      await comparison.close();
      throw error;
    }
  }

  async add(side: Side, rows: readonly Row[]): Promise<void> {
    await this.call({ call: "add", side, rows });
  }

  async read(wantsRows: boolean): Promise<BreakBatch> {
    return (await this.call({ call: "read", wantsRows })).batch!;
  }

  async close(): Promise<void> {
    this.signal?.removeEventListener("abort", this.kill);
    this.kill();
    await this.exited;
    await rm(this.scratch, { recursive: true, force: true, maxRetries: 3 });
  }

  private async call(message: Call): Promise<Reply> {
    const reply =
      this.ending ??
      (await new Promise<Reply>((resolve) => {
        this.settle = resolve;
        // A broken pipe means that the child is ending, and its exit reports that.
        this.child.send(message, () => undefined);
      }));
    if (reply.error) throw new EngineError(reply.error.kind, reply.error.message);
    return reply;
  }
}
