import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { ChildProgram, GRACE_MS } from "../../base/children/process";
import { settle } from "../../base/settled";
import type { DatabaseFileSpec, Engine, EngineSpec, FilesSpec } from "../engine";
import { asEngineErrors, type Ask, remoteEngine, type RemoteRequest } from "../remote";

// A child that is still loading cannot answer, and that is no reason to kill it under the other calls.
const STARTING_GRACE_MS = 30_000;

export interface HostMethods {
  /** A failure to open is thrown again by every `ask`. */
  open(spec: EngineSpec, tempFolder: string | undefined): Promise<void>;
  ask(callId: number, request: RemoteRequest): Promise<unknown>;
  /** Resolves when nothing of that call is running any more. */
  stop(callId: number): Promise<void>;
}

/** An embedded engine in a child process, which starts on first use and again after a crash. */
export function openEngine(spec: DatabaseFileSpec | FilesSpec): Engine {
  let current: Host | undefined;
  const hosts = new Set<Host>();
  return remoteEngine(spec.timeoutMs, {
    begin(signal) {
      if (!current || current.hasEnded) {
        const host = (current = new Host(spec));
        hosts.add(host);
        void host.exited.then(() => hosts.delete(host));
      }
      return current.begin(signal);
    },
    async close() {
      await Promise.all([...hosts].map((host) => host.close()));
    },
  });
}

class Host extends ChildProgram<HostMethods> {
  private readonly opened: Promise<unknown>;
  private lastCallId = 0;

  constructor(spec: DatabaseFileSpec | FilesSpec) {
    const source = spec.type === "files" ? "the data files" : spec.path;
    const errors = asEngineErrors((how) => `The process that reads ${source} ${how}. Run again to retry.`);
    super("engine-host", errors);
    // While a call is in flight, the timer of its time-out keeps this process alive.
    this.unref();
    this.opened = settle(this.call("open", spec, spec.type === "sqlite" ? undefined : this.tempFolder));
  }

  begin(signal: AbortSignal): Ask {
    const callId = ++this.lastCallId;
    let isWaiting = false;
    signal.addEventListener("abort", () => {
      const stopped = settle(this.call("stop", callId));
      if (isWaiting) void this.killUnless(stopped);
    });
    return (request) => {
      isWaiting = true;
      return this.call("ask", callId, request).finally(() => (isWaiting = false));
    };
  }

  private async killUnless(stopped: Promise<unknown>): Promise<void> {
    await Promise.race([this.opened, sleep(STARTING_GRACE_MS, undefined, { ref: false })]);
    // If this process was the slow one, the child's answer is already in the pipe: one more turn reads it.
    const late = sleep(GRACE_MS, undefined, { ref: false }).then(() => setImmediate("late"));
    if ((await Promise.race([stopped, late])) !== "late") return;
    await this.kill("was ended, because a stopped query did not stop");
  }
}
