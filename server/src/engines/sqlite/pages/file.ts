import { closeSync, fstatSync, openSync, readSync } from "node:fs";

/** What was read can no longer be trusted to be one committed state of the database. */
export class FileChanged extends Error {}

/** Two writes within one tick of the file system's clock leave the same time on a file. */
const TICK_MS = 25;
const COARSE_TICK_MS = 2_100;

export interface Stamp {
  readonly size: number;
  readonly text: string;
  /** The last write is old enough that any later one must change `text`. */
  readonly isSettled: boolean;
}

const openFiles = new Set<File>();

/** For when this thread's reading was cut off, and no `finally` ran. */
export function closeAllFiles(): void {
  for (const file of openFiles) file.close();
}

/** A file open for reading alone. */
export class File {
  private readonly descriptor: number;

  constructor(path: string) {
    this.descriptor = openSync(path, "r");
    openFiles.add(this);
  }

  /** Gives the number of bytes read, which falls short only at the end of the file. */
  readInto(target: Uint8Array, position: number): number {
    let filled = 0;
    for (let count = 1; count > 0 && filled < target.length; filled += count) {
      count = readSync(this.descriptor, target, filled, target.length - filled, position + filled);
    }
    return filled;
  }

  read(position: number, length: number): Buffer {
    const bytes = Buffer.allocUnsafe(length);
    return bytes.subarray(0, this.readInto(bytes, position));
  }

  stamp(): Stamp {
    const now = Date.now();
    const { ino, size, mtimeMs, ctimeMs } = fstatSync(this.descriptor);
    const isSettled = Math.abs(now - mtimeMs) > (mtimeMs % 1000 === 0 ? COARSE_TICK_MS : TICK_MS);
    return { size, text: `${ino} ${size} ${mtimeMs} ${ctimeMs}`, isSettled };
  }

  isDeleted(): boolean {
    return fstatSync(this.descriptor).nlink === 0;
  }

  close(): void {
    if (openFiles.delete(this)) closeSync(this.descriptor);
  }
}

/** Pages of another file that stand in for the database's own. */
export interface Overlay {
  readonly file: File;
  /** The file's first bytes. A writer changes them before it reuses the file. */
  readonly header: Buffer;
  readonly pageSize: number;
  readonly pageCount: number;
  /** By page number, from 1. */
  readonly offsets: ReadonlyMap<number, number>;
}

export function isPageSize(size: number): boolean {
  return size >= 512 && size <= 65_536 && (size & (size - 1)) === 0;
}

export function pause(milliseconds: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
}
