import { open } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { setImmediate } from "node:timers/promises";
import { ChildThread } from "../../../base/children/thread";
import { LIMITS } from "../../../base/limits";
import { isStoredAsUtf8, lineTooLong, readBlocks } from "../blocks";
import type { DataFile } from "../locate";
import { readRange, skimRange } from "./ranges";

const RANGE_BYTES = 2_000_000;
/** A thread takes about as long to start as this much takes to skim. */
const BYTES_PER_THREAD = 24_000_000;
const MOST_THREADS = 16;
const RANGES_PER_THREAD = 3;

export interface Skimmed {
  /** Set when every line of the block matched the pattern. */
  readonly lines?: number;
  /** Good until the next block is asked for. */
  read(): Buffer;
}

/** A file's blocks in order. Where it can, it first tries each against the latest pattern, on other threads if it pays. */
export async function* skimAhead(
  file: DataFile,
  encoding: string | undefined,
  signal: AbortSignal,
  latestPattern: () => string | undefined,
): AsyncGenerator<Skimmed, void> {
  let offset = 0;
  for await (const block of readBlocks(file, encoding, signal)) {
    yield { read: () => block };
    offset += block.length;
    const pattern = latestPattern();
    if (offset < file.stats.size && isStoredAsUtf8(file, encoding) && pattern?.endsWith("\n")) {
      return yield* skimRanges(file, offset, signal, () => latestPattern() ?? pattern);
    }
  }
}

async function* skimRanges(
  file: DataFile,
  start: number,
  signal: AbortSignal,
  pattern: () => string,
): AsyncGenerator<Skimmed, void> {
  const size = Number(file.stats.size);
  const handle = await open(file.path);
  const wanted = Math.min(Math.floor(size / BYTES_PER_THREAD), availableParallelism(), MOST_THREADS);
  const threads = Array.from({ length: wanted > 1 ? wanted : 0 }, startSkimmer);
  const ahead: Promise<Skimmed>[] = [];
  try {
    for (let [from, index] = [start, 0]; from < size; from += RANGE_BYTES, index++) {
      signal.throwIfAborted();
      const range = { descriptor: handle.fd, from, to: from + RANGE_BYTES };
      const read = (): Buffer => {
        const bytes = readRange(range);
        if (!bytes) throw lineTooLong(file, LIMITS.fileRowBytes);
        return bytes;
      };
      const thread = threads[index % threads.length];
      // A range that a thread fails on is read in the ordinary way.
      const lines = thread
        ? thread.call("skimRange", range, pattern()).catch(() => undefined)
        : setImmediate(skimRange(range, pattern()));
      ahead.push(lines.then((lines) => ({ lines, read })));
      if (ahead.length > threads.length * RANGES_PER_THREAD) yield await ahead.shift()!;
    }
    for (const skimmed of ahead) yield await skimmed;
  } finally {
    await Promise.all(threads.map((thread) => thread.kill()));
    await handle.close();
  }
}

function startSkimmer(): ChildThread<{ skimRange: typeof skimRange }> {
  return new ChildThread("skim-worker", { thrown: Error, ended: Error });
}
