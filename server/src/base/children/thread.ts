import { parentPort, Worker, type WorkerOptions } from "node:worker_threads";
import { distPath } from "../assets";
import { messageOf } from "../text/prose";
import { answer, type AnswerMessage, type CallMessage, Child, type ChildErrors, type Methods } from "./protocol";

/** One of the build's programs on a thread of its own. That program calls `serveOnThread`. */
export class ChildThread<Api extends Methods<Api>> extends Child<Api> {
  readonly worker: Worker;

  constructor(program: string, errors: ChildErrors, options?: WorkerOptions) {
    super(errors);
    this.worker = new Worker(distPath(`${program}.js`), { execArgv: [], env: {}, ...options })
      .on("message", (message: AnswerMessage) => this.receive(message))
      .on("error", (error) => this.end(messageOf(error)))
      .on("exit", () => this.end("its thread ended."));
  }

  /** Stops it even in the middle of synchronous code. */
  async kill(): Promise<void> {
    this.end("its thread was stopped.");
    await this.worker.terminate();
  }

  protected send(message: CallMessage): void {
    this.worker.postMessage(message);
  }
}

export function serveOnThread<Api extends Methods<Api>>(api: Api, errorAsData: (error: unknown) => unknown): void {
  parentPort?.on("message", (call: CallMessage) => {
    void answer(api, call, errorAsData).then((message) => parentPort?.postMessage(message));
  });
}
