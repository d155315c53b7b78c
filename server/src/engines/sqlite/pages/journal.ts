import { existsSync } from "node:fs";
import { isPageSize, type File, type Overlay } from "./file";

// The format is in section 3 of https://www.sqlite.org/fileformat2.html.
const MAGIC = Buffer.from("d9d505f920a163d7", "hex");
const HEADER_BYTES = 28;
const LONGEST_PATH = 4_096;

/**
 * The pages that an unfinished transaction replaced, whether its writer is alive or crashed. Laid over the file, they
 * give the last committed state, as a rollback would.
 */
export function readJournal(file: File): Overlay | undefined {
  const header = file.read(0, HEADER_BYTES);
  if (!isHeader(header) || hasCommittedElsewhere(file)) return undefined;
  const [pageCount, sectorSize, pageSize] = [header.readUInt32BE(16), header.readUInt32BE(20), header.readUInt32BE(24)];
  if (!isPageSize(pageSize) || sectorSize < HEADER_BYTES) return undefined;

  const offsets = new Map<number, number>();
  const overlay = { file, header, pageSize, pageCount, offsets };
  const record = Buffer.allocUnsafe(pageSize + 8);
  for (let at = 0, segment = header; isHeader(segment); segment = file.read(at, HEADER_BYTES)) {
    at += sectorSize;
    for (let left = segment.readUInt32BE(8); left > 0; left--, at += record.length) {
      if (file.readInto(record, at) < record.length || !isIntact(record, segment.readUInt32BE(12))) return overlay;
      if (!offsets.has(record.readUInt32BE(0))) offsets.set(record.readUInt32BE(0), at + 4);
    }
    at = Math.ceil(at / sectorSize) * sectorSize;
  }
  return overlay;
}

function isHeader(bytes: Buffer): boolean {
  return bytes.length === HEADER_BYTES && MAGIC.equals(bytes.subarray(0, MAGIC.length));
}

function isIntact(record: Buffer, nonce: number): boolean {
  let sum = nonce;
  for (let index = record.length - 8 - 200; index > 0; index -= 200) sum += record.readUInt8(4 + index);
  return record.readUInt32BE(0) > 0 && sum >>> 0 === record.readUInt32BE(record.length - 4);
}

/** A transaction over several databases commits by deleting the one super-journal that their journals all name. */
function hasCommittedElsewhere(file: File): boolean {
  const trailerAt = Math.max(0, file.stamp().size - 16);
  const trailer = file.read(trailerAt, 16);
  if (!MAGIC.equals(trailer.subarray(8))) return false;
  const length = trailer.readUInt32BE(0);
  if (length === 0 || length > Math.min(trailerAt, LONGEST_PATH)) return false;
  return !existsSync(file.read(trailerAt - length, length).toString());
}
