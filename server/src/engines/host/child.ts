import type { ChildProcess } from "node:child_process";
import { randomUUID } from "node:crypto";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { messageOf } from "../../base/text/prose";
import { EngineError, type DatabaseFileSpec, type FilesSpec } from "../engine";
import { forkProgram } from "./fork";
import { GRACE_MS, type FromChild, type ToChild } from "./messages";
import { failed, type Line, type Reply } from "./remote";

// A child that is still loading cannot answer, and that is no reason to kill it under the other calls.
const STARTING_GRACE_MS = 30_000;

/** The parent's side of one engine process. */
export class Child {
  private readonly process: ChildProcess;
  private readonly waiting = new Map<number, (reply: Reply) => void>();
  private readonly killTimers = new Map<number, NodeJS.Timeout>();
  private lastLine = 0;
  private isReady = false;
  private ending: Reply | undefined;
  readonly exited: Promise<void>;

  constructor(private readonly spec: DatabaseFileSpec | FilesSpec) {
    // DuckDB spills under the temporary folder, and a killed process cannot clear up after itself.
    const scratch = spec.type === "sqlite" ? undefined : join(tmpdir(), `dqrule-host-${randomUUID()}`);
    const { child, ended } = forkProgram("engine-host.js");
    this.process = child.on("message", (message: FromChild) => this.receive(message));
    this.exited = ended.then(async (how) => {
      this.end(how);
      if (scratch) await rm(scratch, { recursive: true, force: true }).catch(() => undefined);
    });
    // While a call is in flight, the timer of its deadline keeps this process alive.
    this.process.unref();
    this.process.channel?.unref();
    this.send({ type: "open", spec, scratch });
  }

  get isUsable(): boolean {
    return !this.ending;
  }

  dial(): Line {
    const line = ++this.lastLine;
    return {
      ask: async (request) =>
        this.ending ??
        new Promise<Reply>((resolve) => {
          this.waiting.set(line, resolve);
          this.send({ type: "ask", line, request });
        }),
      hangUp: () => {
        if (this.waiting.delete(line)) this.killUnlessStopped(line);
        this.send({ type: "hangUp", line });
      },
    };
  }

  async close(): Promise<void> {
    this.end("was closed");
    this.process.ref();
    if (this.process.connected) this.process.disconnect();
    const timer = setTimeout(() => this.process.kill("SIGKILL"), GRACE_MS);
    await this.exited;
    clearTimeout(timer);
  }

  private receive(message: FromChild): void {
    if (message.type === "ready") {
      this.isReady = true;
      for (const line of [...this.killTimers.keys()]) this.killUnlessStopped(line);
    } else if (message.type === "reply") {
      this.waiting.get(message.line)?.(message.reply);
      this.waiting.delete(message.line);
    } else {
      clearTimeout(this.killTimers.get(message.line));
      this.killTimers.delete(message.line);
    }
  }

  private killUnlessStopped(line: number): void {
    // If this process was the slow one, the child's answer is already in the pipe: read that first.
    const check = (): unknown =>
      setImmediate(() => this.killTimers.has(line) && this.kill("was ended, because a stopped query did not stop"));
    clearTimeout(this.killTimers.get(line));
    this.killTimers.set(line, setTimeout(check, this.isReady ? GRACE_MS : STARTING_GRACE_MS).unref());
  }

  private send(message: ToChild): void {
    if (this.ending || !this.process.connected) return;
    try {
      // A broken pipe means that the child is ending, and its exit reports that.
      this.process.send(message, () => undefined);
    } catch (error) {
      this.kill(`could not be given its input (${messageOf(error)})`);
    }
  }

  private kill(how: string): void {
    this.end(how);
    this.process.kill("SIGKILL");
  }

  private end(how: string): void {
    const source = this.spec.type === "files" ? "the data files" : this.spec.path;
    this.ending ??= failed(new EngineError("source", `The process that reads ${source} ${how}. Run again to retry.`));
    for (const resolve of this.waiting.values()) resolve(this.ending);
    for (const timer of this.killTimers.values()) clearTimeout(timer);
    this.waiting.clear();
    this.killTimers.clear();
  }
}
