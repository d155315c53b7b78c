import { readFileSync } from "node:fs";
import { Worker } from "node:worker_threads";
import { distPath } from "../../base/assets";
import { messageOf } from "../../base/text/prose";
import { EngineError } from "../engine";
import { failed, type Exchange, type Line, type Reply, type Request } from "../host/remote";

/** A thread costs more to start than most calls take, so a call waits this long for a busy one first. */
const PATIENCE_MS = 60;
const KEPT_IDLE = 2;

export type ToWorker =
  Request | { readonly call: "end" } | { readonly call: "start"; readonly wasm: WebAssembly.Module };

export type FromWorker = "ready" | (Reply & { readonly isWorn?: boolean });

let compiled: WebAssembly.Module | undefined;

class Thread {
  readonly worker: Worker;
  readonly exited: Promise<unknown>;
  isReady = false;
  /** It has ended, or holds so much memory that it should. */
  isSpent = false;
  private ending: Reply | undefined;
  private settle: ((reply: Reply) => void) | undefined;

  constructor(path: string, onChange: () => void) {
    // Rows leave a batch at a time, so a larger nursery would only hold garbage.
    const resourceLimits = { maxYoungGenerationSizeMb: 3 };
    this.worker = new Worker(distPath("sqlite-worker.js"), { workerData: path, execArgv: [], env: {}, resourceLimits });
    this.worker.on("message", (message: FromWorker) => {
      if (message === "ready") {
        this.isReady = true;
        return onChange();
      }
      this.isSpent ||= message.isWorn === true;
      this.answer(message);
    });
    const end = (cause: string): void => {
      this.isSpent = this.isReady = true;
      this.answer((this.ending ??= failed(new EngineError("source", `SQLite crashed on ${path}: ${cause}`))));
      onChange();
    };
    this.worker.on("error", (error) => end(messageOf(error)));
    this.exited = new Promise((resolve) => this.worker.on("exit", resolve)).then(() => end("its thread ended."));
    // While a call is in flight, the timer of its deadline keeps the process alive.
    this.worker.unref();
    // This compiles while the thread boots, and all threads then share the machine code.
    this.post({ call: "start", wasm: (compiled ??= new WebAssembly.Module(readFileSync(distPath("sql-wasm.wasm")))) });
  }

  get isBusy(): boolean {
    return this.settle !== undefined;
  }

  async ask(request: Request): Promise<Reply> {
    this.post(request);
    return this.ending ?? new Promise((resolve) => (this.settle = resolve));
  }

  post(message: ToWorker): void {
    this.worker.postMessage(message);
  }

  private answer(reply: Reply): void {
    this.settle?.(reply);
    this.settle = undefined;
  }
}

/** Each call has a thread to itself. The pool grows only while calls wait and no thread comes free. */
export class WorkerPool implements Exchange {
  private readonly threads = new Set<Thread>();
  private readonly queue = new Set<(thread: Thread) => void>();
  private idle: Thread[] = [];
  private growth: NodeJS.Timeout | undefined;

  constructor(private readonly path: string) {}

  dial(): Line {
    let thread: Thread | undefined;
    let take: (free: Thread) => void;
    return {
      ask: (request) =>
        thread?.ask(request) ??
        new Promise((resolve) => {
          this.queue.add((take = (free) => resolve((thread = free).ask(request))));
          this.dispatch();
        }),
      hangUp: () => (thread ? this.release(thread) : this.queue.delete(take)),
    };
  }

  async close(): Promise<void> {
    clearTimeout(this.growth);
    this.growth = undefined;
    await Promise.all([...this.threads].map((thread) => this.retire(thread)));
  }

  private release(thread: Thread): void {
    if (thread.isBusy || thread.isSpent || this.idle.length >= KEPT_IDLE) void this.retire(thread);
    else {
      thread.post({ call: "end" });
      this.idle.push(thread);
    }
    clearTimeout(this.growth);
    this.growth = undefined;
    // Not at once: the calls that wait may be about to be stopped as well.
    queueMicrotask(() => this.dispatch());
  }

  private async retire(thread: Thread): Promise<void> {
    thread.isSpent = true;
    await thread.worker.terminate();
  }

  private dispatch(): void {
    this.idle = this.idle.filter((thread) => !thread.isSpent);
    const living = [...this.threads].filter((thread) => !thread.isSpent);
    if (this.queue.size > 0 && living.length === 0) return this.grow();
    for (const take of this.queue) {
      const free = this.idle.pop();
      if (!free) break;
      this.queue.delete(take);
      take(free);
    }
    if (this.queue.size === 0 || living.some((thread) => !thread.isReady)) return;
    this.growth ??= setTimeout(() => {
      this.growth = undefined;
      if (this.queue.size > 0) this.grow();
    }, PATIENCE_MS).unref();
  }

  private grow(): void {
    const thread = new Thread(this.path, () => this.dispatch());
    this.threads.add(thread);
    void thread.exited.then(() => this.threads.delete(thread));
    this.idle.push(thread);
    this.dispatch();
  }
}
