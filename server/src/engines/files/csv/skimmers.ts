import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { distPath } from "../../../assets";
import type { SkimReply, SkimRequest } from "./skim-worker";

/** A thread takes about as long to start as this much takes to skim. */
const BYTES_PER_THREAD = 24_000_000;
const MOST_THREADS = 8;
const BLOCKS_PER_THREAD = 3;

export interface Skimmed {
  readonly block: Buffer;
  /** Set when every line of the block matched the pattern. */
  readonly lines?: number;
}

/** Gives the blocks in order. Those of a large file are first tried against the latest pattern, on other threads. */
export async function* skimAhead(
  blocks: AsyncIterable<Buffer>,
  fileBytes: number,
  latestPattern: () => string | undefined,
): AsyncGenerator<Skimmed, void> {
  const wanted = Math.min(Math.floor(fileBytes / BYTES_PER_THREAD), availableParallelism(), MOST_THREADS);
  const threads = Array.from({ length: wanted > 1 ? wanted : 0 }, () => new Skimmer());
  const ahead: Promise<Skimmed>[] = [];
  let sent = 0;
  try {
    for await (const block of blocks) {
      const pattern = threads.length > 0 ? latestPattern() : undefined;
      ahead.push(pattern ? threads[sent++ % threads.length]!.skim(block, pattern) : Promise.resolve({ block }));
      while (ahead.length > (pattern ? threads.length * BLOCKS_PER_THREAD : 0)) yield await ahead.shift()!;
    }
    for (const skimmed of ahead) yield await skimmed;
  } finally {
    for (const thread of threads) thread.end();
  }
}

class Skimmer {
  private readonly worker = new Worker(distPath("skim-worker.js"), { execArgv: [], env: {} });
  private readonly waiting: ((lines?: number) => void)[] = [];
  private hasFailed = false;

  constructor() {
    this.worker.on("message", (reply: SkimReply) => this.waiting.shift()?.(reply.lines));
    // Its blocks are then read in the ordinary way.
    this.worker.on("error", () => {
      this.hasFailed = true;
      for (const answer of this.waiting.splice(0)) answer();
    });
  }

  skim(block: Buffer, pattern: string): Promise<Skimmed> {
    if (this.hasFailed) return Promise.resolve({ block });
    this.worker.postMessage({ block, pattern } satisfies SkimRequest);
    return new Promise((resolve) => this.waiting.push((lines) => resolve({ block, lines })));
  }

  end(): void {
    void this.worker.terminate();
  }
}
