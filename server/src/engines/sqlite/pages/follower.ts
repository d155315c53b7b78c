import { type File, FileChanged } from "./file";
import { FRAME_HEADER_BYTES, frameOffset, type Wal } from "./wal";
import { readWalIndex, type WalIndex } from "./wal-index";

const MOST_SAVED_BYTES = 64 * 1024 * 1024;

/**
 * Keeps a snapshot readable beside a live WAL writer. A real reader holds a lock that stops checkpoints; Node has no
 * file locks, so this watches the log instead, and saves our version of each page that a later commit replaces before a
 * checkpoint can overwrite it. A page that it reaches too late is lost, which matters only if the query asks for it.
 */
export class Follower {
  readonly saved = new Map<number, Buffer>();
  readonly lost = new Set<number>();
  /** The log started over, so our frames are gone from it, and are all in the database file. */
  hasRestarted = false;
  private salt: Buffer;
  private seenFrames: number;

  constructor(
    private readonly database: File,
    private readonly wal: Wal,
    private readonly indexFile: File,
    private index: WalIndex,
    private stamp: string,
  ) {
    this.salt = wal.salt;
    this.seenFrames = wal.frames;
  }

  /** Afterwards, each page read so far was ours, unless it is saved or lost, or came from a log that has restarted. */
  catchUp(): void {
    const stamp = this.database.stamp().text;
    let index = this.readIndex();
    if (stamp !== this.stamp && this.isIdle(index)) throw new FileChanged();
    [this.stamp, this.index] = [stamp, index];
    while (!index.salt.equals(this.salt) || !this.saveReplacedPages(index.frames)) {
      index = this.readIndex();
      this.followRestart(index.salt);
    }
  }

  /** A change to the database while the index stands still is the work of a writer that does not use the index. */
  private isIdle({ salt, frames, backfilled, attempted }: WalIndex): boolean {
    const last = this.index;
    const isSame = salt.equals(last.salt) && frames === last.frames && attempted === last.attempted;
    return isSame && last.backfilled === attempted && backfilled === attempted;
  }

  private readIndex(): WalIndex {
    const index = readWalIndex(this.indexFile);
    if (!index || this.indexFile.isDeleted()) throw new FileChanged();
    return index;
  }

  /** False if the log restarted meanwhile. */
  private saveReplacedPages(frames: number): boolean {
    if (frames <= this.seenFrames) return true;
    const copies = new Map<number, { frame: number; bytes: Buffer | undefined }>();
    for (let frame = this.seenFrames + 1; frame <= frames; frame++) {
      const page = this.pageIn(frame);
      if (page === undefined) return false;
      if (!this.isAtRisk(page) || copies.has(page)) continue;
      const hasRoom = (this.saved.size + copies.size) * this.wal.pageSize < MOST_SAVED_BYTES;
      copies.set(page, { frame, bytes: hasRoom ? this.readOurs(page) : undefined });
    }
    const { salt, attempted } = this.readIndex();
    if (!salt.equals(this.salt)) return false;
    for (const [page, { frame, bytes }] of copies) {
      const isOurs = this.offsetInLog(page) !== undefined || attempted < frame;
      if (isOurs && bytes?.length === this.wal.pageSize) this.saved.set(page, bytes);
      else this.lost.add(page);
    }
    this.seenFrames = frames;
    return true;
  }

  /** The end of the old log is still in the file, and names the pages that were replaced since we last looked. */
  private followRestart(salt: Buffer): void {
    if (salt.readUInt32BE(0) !== (this.salt.readUInt32BE(0) + 1) >>> 0) throw new FileChanged();
    let last = this.seenFrames;
    for (let page = this.pageIn(last + 1); page !== undefined; page = this.pageIn(++last + 1)) {
      if (this.isAtRisk(page)) this.lost.add(page);
    }
    // That was the true end only if the new log has not written over it, and the file was not cut there.
    const { size } = this.wal.file.stamp();
    const [end, nextEnd] = [frameOffset(last + 1, this.wal.pageSize), frameOffset(last + 2, this.wal.pageSize)];
    if (last === 0 || this.pageIn(last) === undefined || (size !== end && size < nextEnd)) throw new FileChanged();
    [this.salt, this.seenFrames, this.hasRestarted] = [salt, 0, true];
  }

  /** Undefined if the frame is not of the log that we are following. */
  private pageIn(frame: number): number | undefined {
    const header = this.wal.file.read(frameOffset(frame, this.wal.pageSize), FRAME_HEADER_BYTES);
    if (!this.salt.equals(header.subarray(8, 16))) return undefined;
    // A commit that shrinks the database drops pages without naming them.
    const pageCount = header.readUInt32BE(4);
    if (pageCount > 0 && pageCount < this.wal.pageCount) throw new FileChanged();
    return header.readUInt32BE(0);
  }

  private isAtRisk(page: number): boolean {
    return page <= this.wal.pageCount && !this.saved.has(page) && !this.lost.has(page);
  }

  private offsetInLog(page: number): number | undefined {
    return this.hasRestarted ? undefined : this.wal.offsets.get(page);
  }

  private readOurs(page: number): Buffer {
    const { file, pageSize } = this.wal;
    const offset = this.offsetInLog(page);
    return offset === undefined ? this.database.read((page - 1) * pageSize, pageSize) : file.read(offset, pageSize);
  }
}
