import { readFileSync } from "node:fs";
import { distPath } from "../../base/assets";
import { ChildThread } from "../../base/children/thread";
import { settle } from "../../base/settled";
import { asEngineErrors, type Ask, type Remote, type RemoteRequest } from "../remote";

/** A thread costs more to start than most calls take, so a call waits this long for a busy one first. */
const PATIENCE_MS = 60;
const KEPT_IDLE = 2;

export interface WorkerMethods {
  start(wasm: WebAssembly.Module, path: string): Promise<void>;
  ask(request: RemoteRequest): Promise<unknown>;
  /** Closes what the call left open. False if the thread is not fit to serve another. */
  end(): Promise<boolean>;
}

type Thread = ChildThread<WorkerMethods>;

let compiled: WebAssembly.Module | undefined;

/** Each call has a thread to itself. The pool grows only while calls wait and no thread comes free. */
export class WorkerPool implements Remote {
  private readonly threads = new Set<Thread>();
  private readonly queue = new Set<(thread: Thread) => void>();
  private idle: Thread[] = [];
  /** The threads that are starting, or clearing up after a call. To wait for one is cheaper than to start another. */
  private nearlyFree = 0;
  private growth: NodeJS.Timeout | undefined;

  constructor(private readonly path: string) {}

  begin(signal: AbortSignal): Ask {
    let thread: Thread | undefined;
    let take: (free: Thread) => void;
    signal.addEventListener("abort", () => (thread ? void this.release(thread) : this.queue.delete(take)));
    return (request) =>
      thread?.call("ask", request) ??
      new Promise((resolve) => {
        this.queue.add((take = (free) => resolve((thread = free).call("ask", request))));
        this.dispatch();
      });
  }

  async close(): Promise<void> {
    this.postponeGrowth();
    await Promise.all([...this.threads].map((thread) => thread.kill()));
  }

  private async release(thread: Thread): Promise<void> {
    this.postponeGrowth();
    this.nearlyFree++;
    // Even a busy thread waits for a microtask here, in which the calls in the queue may be stopped as well.
    const isFit = await (!thread.isBusy && thread.call("end").catch(() => false));
    if (isFit && this.idle.length < KEPT_IDLE) this.idle.push(thread);
    else void thread.kill();
    this.nearlyFree--;
    this.dispatch();
  }

  private dispatch(): void {
    this.idle = this.idle.filter((thread) => !thread.hasEnded);
    if (this.queue.size > 0 && [...this.threads].every((thread) => thread.hasEnded)) return this.grow();
    for (const take of this.queue) {
      const free = this.idle.pop();
      if (!free) break;
      this.queue.delete(take);
      take(free);
    }
    if (this.queue.size === 0 || this.nearlyFree > 0) return;
    this.growth ??= setTimeout(() => {
      this.growth = undefined;
      if (this.queue.size > 0) this.grow();
    }, PATIENCE_MS).unref();
  }

  private postponeGrowth(): void {
    clearTimeout(this.growth);
    this.growth = undefined;
  }

  private grow(): void {
    const errors = asEngineErrors((cause) => `SQLite crashed on ${this.path}: ${cause}`);
    // Rows leave a batch at a time, so a larger nursery would only hold garbage.
    const resourceLimits = { maxYoungGenerationSizeMb: 3 };
    const thread: Thread = new ChildThread("sqlite-worker", errors, { resourceLimits });
    // While a call is in flight, the timer of its time-out keeps the process alive.
    thread.worker.on("exit", () => this.threads.delete(thread)).unref();
    this.threads.add(thread);
    this.idle.push(thread);
    // This compiles while the thread boots, and all threads then share the machine code.
    compiled ??= new WebAssembly.Module(readFileSync(distPath("sql-wasm.wasm")));
    this.nearlyFree++;
    void settle(thread.call("start", compiled, this.path)).then(() => {
      this.nearlyFree--;
      this.dispatch();
    });
    this.dispatch();
  }
}
