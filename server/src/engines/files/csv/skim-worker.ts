import { isAscii, isUtf8 } from "node:buffer";
import { parentPort } from "node:worker_threads";

export interface SkimRequest {
  readonly block: Uint8Array;
  readonly pattern: string;
}

export interface SkimReply {
  /** Left out unless every line matches. */
  readonly lines?: number;
}

let [source, row] = ["", /(?!)/y];

parentPort!.on("message", ({ block, pattern }: SkimRequest) => {
  if (pattern !== source) [source, row] = [pattern, new RegExp(pattern, "y")];
  parentPort!.postMessage(skim(Buffer.from(block.buffer, block.byteOffset, block.length)));
});

function skim(block: Buffer): SkimReply {
  if (!isUtf8(block) || block.includes(0)) return {};
  const text = block.toString(isAscii(block) ? "latin1" : "utf8");
  row.lastIndex = 0;
  for (let lines = 1; row.test(text); lines++) if (row.lastIndex === text.length) return { lines };
  return {};
}
