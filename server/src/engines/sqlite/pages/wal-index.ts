import { type File, FileChanged, pause } from "./file";

// The format is in https://www.sqlite.org/walformat.html. Its numbers are in the machine's own byte order.
const HEADER_BYTES = 48;
const BACKFILLED_AT = 96;
const ATTEMPTED_AT = 128;
const TRIES = 100;

/** What live connections tell each other through the `-shm` file. */
export interface WalIndex {
  readonly salt: Buffer;
  /** The last committed frame. */
  readonly frames: number;
  /** Checkpoints have finished copying this many frames into the database. */
  readonly backfilled: number;
  /** No checkpoint has begun to copy a later frame than this. */
  readonly attempted: number;
}

export function readWalIndex(file: File): WalIndex | undefined {
  for (let tries = 0; tries < TRIES; tries++) {
    // The bytes between these two parts are locks, which Windows does not let us read.
    const start = file.read(0, BACKFILLED_AT + 4);
    const attempted = file.read(ATTEMPTED_AT, 4);
    if (start.length < BACKFILLED_AT + 4 || attempted.length < 4) return undefined;
    // A writer updates the second copy of the header first, and the counters last.
    const header = start.subarray(0, HEADER_BYTES);
    if (header.equals(file.read(HEADER_BYTES, HEADER_BYTES))) {
      const [frames, backfilled] = [word(start, 16), word(start, BACKFILLED_AT)];
      return { salt: header.subarray(32, 40), frames, backfilled, attempted: word(attempted, 0) };
    }
    pause(tries / 100);
  }
  throw new FileChanged();
}

function word(bytes: Buffer, at: number): number {
  return new Uint32Array(Uint8Array.from(bytes.subarray(at, at + 4)).buffer)[0]!;
}
