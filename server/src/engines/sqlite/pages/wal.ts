import { type File, isPageSize, type Overlay } from "./file";

// The format is in section 4 of https://www.sqlite.org/fileformat2.html.
const MAGIC = 0x377f0682;
const WAL_HEADER_BYTES = 32;
export const FRAME_HEADER_BYTES = 24;

type Checksum = readonly [number, number];

/** The committed frames of a write-ahead log. */
export interface Wal extends Overlay {
  readonly frames: number;
  /** Marks the frames written since the log last started over. */
  readonly salt: Buffer;
  /** The header of the last frame. Its checksum covers every frame before it. */
  readonly lastFrame: Buffer;
}

/** Frames count from 1. */
export function frameOffset(frame: number, pageSize: number): number {
  return WAL_HEADER_BYTES + (frame - 1) * (FRAME_HEADER_BYTES + pageSize);
}

/** Reads as far as the last commit whose checksums hold. What `known` has already covered is not read again. */
export function readWal(file: File, known: Wal | undefined): Wal | undefined {
  const header = file.read(0, WAL_HEADER_BYTES);
  if (header.length < WAL_HEADER_BYTES || (header.readUInt32BE(0) & ~1) !== MAGIC) return undefined;
  const [pageSize, salt, isLittleEndian] = [header.readUInt32BE(8), header.subarray(16, 24), header[3]! % 2 === 0];
  let sum = checksum(header.subarray(0, 24), [0, 0], isLittleEndian);
  if (!isPageSize(pageSize) || !isStored(sum, header, 24)) return undefined;

  const isSameLog =
    known?.header.equals(header) &&
    known.lastFrame.equals(file.read(frameOffset(known.frames, pageSize), FRAME_HEADER_BYTES));
  const covered = isSameLog ? known : undefined;
  let { frames = 0, lastFrame } = covered ?? {};
  if (lastFrame) sum = [lastFrame.readUInt32BE(16), lastFrame.readUInt32BE(20)];
  const offsets = new Map(covered?.offsets);
  const uncommitted = new Map<number, number>();
  const frame = Buffer.allocUnsafe(FRAME_HEADER_BYTES + pageSize);
  // A fast writer could otherwise keep this loop going for ever.
  const { size } = file.stamp();
  for (let number = frames + 1; frameOffset(number + 1, pageSize) <= size; number++) {
    const at = frameOffset(number, pageSize);
    if (file.readInto(frame, at) < frame.length || !salt.equals(frame.subarray(8, 16))) break;
    sum = checksum(frame.subarray(0, 8), sum, isLittleEndian);
    sum = checksum(frame.subarray(FRAME_HEADER_BYTES), sum, isLittleEndian);
    if (!isStored(sum, frame, 16) || frame.readUInt32BE(0) === 0) break;
    uncommitted.set(frame.readUInt32BE(0), at + FRAME_HEADER_BYTES);
    if (frame.readUInt32BE(4) === 0) continue;
    for (const [page, offset] of uncommitted) offsets.set(page, offset);
    uncommitted.clear();
    [frames, lastFrame] = [number, Buffer.from(frame.subarray(0, FRAME_HEADER_BYTES))];
  }
  return (
    lastFrame && { file, header, pageSize, pageCount: lastFrame.readUInt32BE(4), offsets, frames, salt, lastFrame }
  );
}

function checksum(bytes: Buffer, [first, second]: Checksum, isLittleEndian: boolean): Checksum {
  const words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  for (let at = 0; at < bytes.length; at += 8) {
    first = (first + words.getInt32(at, isLittleEndian) + second) | 0;
    second = (second + words.getInt32(at + 4, isLittleEndian) + first) | 0;
  }
  return [first >>> 0, second >>> 0];
}

function isStored(sum: Checksum, bytes: Buffer, at: number): boolean {
  return sum[0] === bytes.readUInt32BE(at) && sum[1] === bytes.readUInt32BE(at + 4);
}
