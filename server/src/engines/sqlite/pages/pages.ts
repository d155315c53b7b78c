import { realpathSync, statSync } from "node:fs";
import { EngineError } from "../../engine";
import { cannotRead, isMissing, missingPath } from "../../path-errors";
import { FileChanged } from "./file";
import { Snapshot } from "./snapshot";

/** Pages are read ahead in blocks of the largest page size. SQLite has a cache of its own, so few are kept. */
const BLOCK_BYTES = 65_536;
const KEPT_BLOCKS = 64;
/** A file that changes under a query is copied into memory first, which takes far less time, if it is no larger. */
const MOST_COPIED_BYTES = 256 * 1024 * 1024;
/** A file that was written just now and is larger than this gets a few chances to settle, which beats copying it. */
const QUICKLY_COPIED_BYTES = 4 * 1024 * 1024;
const SETTLING_ATTEMPTS = 6;

interface Block {
  readonly bytes: Buffer;
  readonly lostPages: readonly number[];
}

/** The bytes that SQLite sees during one call. */
export class Pages {
  readonly size: number;
  readonly version: string | undefined;
  /** To be called often while no page is being read. */
  watch: (() => void) | undefined;
  /** Why a read gave zeros. Throwing through SQLite instead would leave it unusable. */
  failure: Error | undefined;
  /** Hears what share of the file has been read, and may throw to end the call. */
  onProgress: ((shareRead: number) => void) | undefined;
  private bytesRead = 0;
  private readonly blocks = new Map<number, Block>();

  constructor(
    private readonly path: string,
    private readonly snapshot: Snapshot,
  ) {
    this.size = snapshot.size;
    this.version = snapshot.version;
    this.watch = snapshot.follower && (() => this.recordingFailure(() => snapshot.follower!.catchUp()));
  }

  /** SQLite never reads across the end of a page. */
  read(start: number, end: number): Uint8Array {
    const bytes = this.recordingFailure(() => {
      const { bytes, lostPages } = this.block(Math.floor(start / BLOCK_BYTES), KEPT_BLOCKS);
      if (lostPages.includes(Math.floor(start / this.snapshot.pageSize) + 1)) throw new FileChanged();
      return bytes.subarray(start % BLOCK_BYTES, (start % BLOCK_BYTES) + end - start);
    });
    return bytes ?? new Uint8Array(end - start);
  }

  /** After this, nothing that happens to the file matters. */
  copyAll(): void {
    for (let index = 0; index * BLOCK_BYTES < this.size; index++) {
      if (this.block(index, Infinity).lostPages.length > 0) throw new FileChanged();
    }
    this.snapshot.close();
    this.watch = undefined;
  }

  /** Both must have been copied. */
  equals(other: Pages): boolean {
    const isSame = ([index, { bytes }]: [number, Block]): boolean => bytes.equals(other.blocks.get(index)!.bytes);
    return this.size === other.size && [...this.blocks].every(isSame);
  }

  close(): void {
    this.snapshot.close();
  }

  private block(index: number, kept: number): Block {
    let block = this.blocks.get(index);
    if (block) return block;
    this.onProgress?.((this.bytesRead += BLOCK_BYTES) / this.size);
    const [oldest] = this.blocks.size >= kept ? this.blocks : [];
    if (oldest) this.blocks.delete(oldest[0]);
    const bytes = oldest?.[1].bytes ?? Buffer.allocUnsafe(BLOCK_BYTES);
    this.blocks.set(index, (block = { bytes, lostPages: this.snapshot.read(bytes, index * BLOCK_BYTES) }));
    // sql.js has no shared memory for a log, so it is shown none. A write version from the future makes it read-only.
    if (index === 0) bytes.set([3, 1], 18);
    return block;
  }

  private recordingFailure<Result>(work: () => Result): Result | undefined {
    try {
      return this.failure ? undefined : work();
    } catch (error) {
      this.failure = unreadable(this.path, error);
      return undefined;
    }
  }
}

/** Opens the last committed state. `attempt` counts the times that this call has already met `FileChanged`. */
export function openPages(path: string, attempt: number): Pages {
  const opened: Pages[] = [];
  const open = (): Pages => {
    if (!statSync(path).isFile()) throw new EngineError("source", `${path} is not a file.`);
    opened.push(new Pages(path, new Snapshot(realpathSync.native(path))));
    return opened.at(-1)!;
  };
  try {
    const pages = open();
    const canCopy = pages.size <= MOST_COPIED_BYTES;
    if (pages.version !== undefined) {
      if (attempt > 0 && canCopy) pages.copyAll();
      return pages;
    }
    if (!canCopy || (pages.size > QUICKLY_COPIED_BYTES && attempt < SETTLING_ATTEMPTS)) throw new FileChanged();
    // The file was written too recently for its time to show another write, so two copies have to agree.
    pages.copyAll();
    const again = open();
    again.copyAll();
    if (!pages.equals(again)) throw new FileChanged();
    return pages;
  } catch (error) {
    for (const pages of opened) pages.close();
    throw unreadable(path, error);
  }
}

function unreadable(path: string, error: unknown): Error {
  if (error instanceof FileChanged || error instanceof EngineError) return error;
  if (!isMissing(error)) return cannotRead(path, error);
  return missingPath("database file", path, (name) => !/-(wal|shm|journal)$/.test(name));
}
