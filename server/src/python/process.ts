import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { distPath } from "../base/assets";
import { LIMITS } from "../base/limits";
import { grouped } from "../base/text/prose";
import type { Interpreter } from "./interpreter";
import type { Answer, Ending, Job, Question } from "./messages";

const MARK = "\x1e";
/** How long a script that has returned may take to close its files, and a helper of its own to let go of the pipes. */
const GRACE_MS = 1_000;
// Where there are process groups, the interpreter leads one, so that what it starts ends with it.
const HAS_GROUPS = process.platform !== "win32";

/** One interpreter, running one script. */
export class PythonProcess {
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly closed: Promise<unknown>;
  private printed = "";
  private isCut = false;
  /** Says how it ended. */
  readonly exited: Promise<string>;

  constructor({ command, advice }: Interpreter, root: string) {
    // Unbuffered, so that a script that hangs has shown what it printed; and with no bytecode left in the project.
    this.child = spawn(command, ["-u", "-B", distPath("python/dqrule_main.py")], {
      cwd: root,
      env: { ...process.env, PYTHONUTF8: "1", PYTHONIOENCODING: "utf-8", PYTHON_COLORS: "0", PYTHONSAFEPATH: "" },
      detached: HAS_GROUPS,
      windowsHide: true,
    });
    this.exited = new Promise((resolve) => {
      this.child.on("error", ({ code }: NodeJS.ErrnoException) =>
        resolve(`${code === "ENOENT" ? "There is no" : "Cannot start the"} Python "${command}". ${advice}`),
      );
      this.child.on("exit", (code, signal) =>
        resolve(`Python ended before the script gave a result (${signal ?? `exit code ${code}`}).`),
      );
    });
    this.closed = new Promise((resolve) => this.child.on("close", resolve));
    // A broken pipe means that the interpreter is ending, and its exit reports that.
    this.child.stdin.on("error", () => undefined);
    this.child.stderr.setEncoding("utf8").on("data", (text: string) => this.print(text));
    // A process that the script forked would hold the pipes open.
    this.child.on("exit", () => this.kill());
  }

  get output(): string {
    const note = this.isCut ? `\n… cut at ${grouped(LIMITS.scriptOutputLength)} characters` : "";
    return this.printed.replaceAll("\r\n", "\n").trimEnd() + note;
  }

  send(message: Job | Answer): void {
    this.child.stdin.write(`${JSON.stringify(message)}\n`);
  }

  /** Ends when the interpreter does. */
  async *messages(): AsyncGenerator<Question | Ending, void> {
    let unfinished = "";
    for await (const text of this.child.stdout.setEncoding("utf8") as AsyncIterable<string>) {
      const lines = text.split("\n");
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop()!;
      if (unfinished.length > LIMITS.scriptResultLength) {
        const message = `A script's result can be at most ${grouped(LIMITS.scriptResultLength)} characters.`;
        return yield { type: "failed", message };
      }
      for (const line of lines) {
        if (line.startsWith(MARK)) yield JSON.parse(line.slice(MARK.length)) as Question | Ending;
        else if (line !== "") this.print(`${line}\n`);
      }
    }
  }

  /** Resolves when the interpreter is gone and what it printed has been read. */
  async end(hasFinished: boolean): Promise<void> {
    const grace = (): Promise<void> => sleep(GRACE_MS, undefined, { ref: false }).then(() => setImmediate());
    if (hasFinished) await Promise.race([this.exited, grace()]);
    if (this.child.exitCode === null && this.child.signalCode === null) this.kill();
    await this.exited;
    this.child.stdout.destroy();
    await Promise.race([this.closed, grace()]);
    this.child.stderr.destroy();
  }

  private kill(): void {
    const { pid } = this.child;
    try {
      if (HAS_GROUPS && pid !== undefined) process.kill(-pid, "SIGKILL");
      else this.child.kill();
    } catch {
      // Nothing of it is left.
    }
  }

  private print(text: string): void {
    const room = LIMITS.scriptOutputLength - this.printed.length;
    this.printed += text.slice(0, room);
    this.isCut ||= text.length > room;
  }
}
