import { type ChildProcess, fork } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdirSync, rmSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { distPath } from "../assets";
import { messageOf } from "../text/prose";
import { atMost } from "../waiting";
import { answer, type AnswerMessage, type CallMessage, Child, type ChildErrors, type Methods } from "./protocol";

/** How long a child has to stop by itself before it is killed. */
export const GRACE_MS = 700;

/**
 * One of the build's programs in a process of its own, which can neither stall nor crash this one. That program calls
 * `serveInProcess`. What `errors.ended` is given completes the sentence "The process ...".
 */
export class ChildProgram<Api extends Methods<Api>> extends Child<Api> {
  /** For the child's `useTempFolder`. It is named and removed here, because a killed process cannot clear up. */
  readonly tempFolder: string;
  readonly exited: Promise<void>;
  private readonly process: ChildProcess;

  constructor(program: string, errors: ChildErrors) {
    super(errors);
    this.tempFolder = join(tmpdir(), `dqrule-${program}-${randomUUID()}`);
    this.process = fork(distPath(`${program}.js`), {
      // The parent's flags may name a debugger's port or a loader.
      execArgv: [],
      env: { ...process.env, ELECTRON_RUN_AS_NODE: "1", NODE_OPTIONS: undefined, NODE_EXTRA_CA_CERTS: undefined },
      serialization: "advanced",
      // What a crashing engine prints can hold cells.
      stdio: ["ignore", "ignore", "ignore", "ipc"],
    }).on("message", (message: AnswerMessage) => this.receive(message));
    this.exited = new Promise<string>((resolve) => {
      this.process.on("exit", (code, signal) => resolve(`ended unexpectedly (${signal ?? `exit code ${code}`})`));
      this.process.on("error", (error) => resolve(`could not start (${error.message})`));
    }).then((how) => {
      this.end(how);
      return rm(this.tempFolder, { recursive: true, force: true, maxRetries: 3 }).catch(() => undefined);
    });
  }

  /** Lets this process exit while the child is still there. The child then ends too. */
  unref(): void {
    this.process.unref();
    this.process.channel?.unref();
  }

  /** Gives the child a moment to close its files, and then kills it. */
  async close(): Promise<void> {
    this.end("was closed");
    if (this.process.connected) this.process.disconnect();
    await atMost(GRACE_MS, this.exited);
    await this.kill("was closed");
  }

  kill(how: string): Promise<void> {
    this.end(how);
    this.process.ref();
    this.process.kill("SIGKILL");
    return this.exited;
  }

  protected send(message: CallMessage): void {
    try {
      // A broken pipe means that the child is ending, and its exit reports that.
      if (this.process.connected) this.process.send(message, () => undefined);
    } catch (error) {
      void this.kill(`could not be given its input (${messageOf(error)})`);
    }
  }
}

let ownTempFolder: string | undefined;

/** In a child: makes the folder, and has DuckDB spill under it. */
export function useTempFolder(path: string): void {
  mkdirSync(path, { mode: 0o700 });
  ownTempFolder = process.env.TMPDIR = process.env.TEMP = path;
}

/** Answers until the parent closes the channel or dies. Engines work on other threads, so this one hears of that. */
export function serveInProcess<Api extends Methods<Api>>(
  api: Api,
  errorAsData: (error: unknown) => unknown,
  closeFiles?: () => Promise<unknown>,
): void {
  async function leave(): Promise<void> {
    try {
      if (closeFiles) await atMost(GRACE_MS / 2, Promise.allSettled([closeFiles()]));
      if (ownTempFolder) rmSync(ownTempFolder, { recursive: true, force: true });
    } finally {
      // An ordinary exit would wait for a native thread that is still at work.
      process.kill(process.pid, "SIGKILL");
    }
  }
  process.on("message", (call: CallMessage) => {
    void answer(api, call, errorAsData).then((message) => process.send?.(message, () => undefined));
  });
  process.on("disconnect", () => void leave());
  // Ctrl-C in a terminal reaches the whole process group, and what it means is for the parent to say.
  process.on("SIGINT", () => undefined);
}
