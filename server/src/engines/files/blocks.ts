import { isUtf8 } from "node:buffer";
import { createReadStream } from "node:fs";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { LIMITS } from "../../limits";
import { grouped, messageOf } from "../../text/prose";
import { EngineError } from "../engine";
import type { DataFile } from "./locate";
import { invalid } from "./options";
import { malformed, type Place } from "./place";

const BLOCK_BYTES = 1 << 20;
const [LINE_FEED, CARRIAGE_RETURN] = [10, 13];

export const isUtf8Name = (encoding = "utf-8"): boolean => /^utf-?8$/i.test(encoding);
const isCompressed = ({ path }: DataFile): boolean => /\.gz$/i.test(path);

export function isStoredAsUtf8(file: DataFile, encoding: string | undefined): boolean {
  return isUtf8Name(encoding) && !isCompressed(file);
}

export function lineTooLong({ label }: DataFile, most: number): EngineError {
  return new EngineError("source", `${label} has a line of more than ${grouped(most)} bytes.`);
}

/** A text file as UTF-8, in blocks of whole lines. */
export async function* readBlocks(
  file: DataFile,
  encoding: string | undefined,
  signal: AbortSignal,
  longestLine: number = LIMITS.fileRowBytes,
): AsyncGenerator<Buffer, void> {
  let [held, heldBytes]: [Buffer[], number] = [[], 0];
  for await (const chunk of readChunks(file, encoding)) {
    signal.throwIfAborted();
    const end = chunk.lastIndexOf(LINE_FEED) + 1 || chunk.lastIndexOf(CARRIAGE_RETURN, -2) + 1;
    if (end > 0) {
      yield Buffer.concat([...held, chunk.subarray(0, end)]);
      [held, heldBytes] = [[], 0];
    }
    held.push(chunk.subarray(end));
    heldBytes += chunk.length - end;
    if (heldBytes > longestLine) throw lineTooLong(file, longestLine);
  }
  if (heldBytes > 0) yield Buffer.concat(held);
}

/** `start` is the place of the block's first line. */
export function textOf(block: Buffer, start: Place): string {
  if (isUtf8(block) && !block.includes(0)) return block.toString().replace(start.line === 1 ? /^\ufeff/ : /^/, "");
  const text = block.toString();
  const line = start.line + (text.slice(0, text.search(/[\ufffd\0]/)).match(/\r\n?|\n/g)?.length ?? 0);
  if (start.line === 1 && text.startsWith("PK\x03\x04")) {
    throw malformed(start, "this is a zip archive or a workbook, not text. A workbook's name must end in .xlsx.");
  }
  const wide = block[0] === 0xfe || block[0] === 0 ? "utf-16be" : "utf-16";
  const choice = `encoding='${start.line === 1 && block.subarray(0, 8).includes(0) ? wide : "latin-1"}'`;
  if (isUtf8(block) && choice.includes("latin")) throw malformed({ ...start, line }, "the text holds a zero byte.");
  throw malformed({ ...start, line }, "the file's encoding is not UTF-8.", [choice]);
}

async function* readChunks(file: DataFile, encoding: string | undefined): AsyncGenerator<Buffer, void> {
  const decoder = isUtf8Name(encoding) ? undefined : decoderFor(encoding!);
  const stored = createReadStream(file.path, { highWaterMark: Math.min(BLOCK_BYTES, Number(file.stats.size) + 1) });
  const bytes = isCompressed(file) ? pipeline(stored, createGunzip({ chunkSize: BLOCK_BYTES }), () => {}) : stored;
  try {
    for await (const chunk of bytes as AsyncIterable<Buffer>) {
      yield decoder ? Buffer.from(decoder.decode(chunk, { stream: true })) : chunk;
    }
    if (decoder) yield Buffer.from(decoder.decode());
  } catch (error) {
    throw new EngineError("source", `Cannot read ${file.path}: ${messageOf(error)}`);
  }
}

function decoderFor(encoding: string): InstanceType<typeof TextDecoder> {
  try {
    return new TextDecoder(encoding.replace(/^latin[-_]/i, "latin"), { fatal: true });
  } catch {
    throw invalid(`there is no encoding ${encoding}. Common ones are utf-8, utf-16, latin-1 and shift_jis.`);
  }
}
