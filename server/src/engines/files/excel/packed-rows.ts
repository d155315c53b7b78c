import { promisify } from "node:util";
import { deflateRawSync, inflateRaw } from "node:zlib";
import type { SourceCell, SourceRow } from "../cell";

const inflate = promisify(inflateRaw);

/** A number is a list of its text alone, which is much quicker to pack than an object. */
type PackedCell = SourceCell | [number: string];
type PackedRow = [line: number, cells: PackedCell[]];

/** Keeps a sheet's rows in about as many bytes as its file has. They unpack many times faster than XML parses. */
export async function packRows(batches: AsyncIterable<readonly SourceRow[]>): Promise<Buffer[]> {
  const packs: Buffer[] = [];
  for await (const batch of batches) {
    const rows = batch.map(({ line, cells }): PackedRow => [line, cells.map(packCell)]);
    packs.push(deflateRawSync(JSON.stringify(rows), { level: 1 }));
  }
  return packs;
}

export async function* unpackRows(packs: readonly Buffer[], signal: AbortSignal): AsyncGenerator<SourceRow[], void> {
  for (const pack of packs) {
    const rows = JSON.parse((await inflate(pack, { chunkSize: 1 << 18 })).toString()) as PackedRow[];
    signal.throwIfAborted();
    yield rows.map(([line, cells]) => ({ line, cells: cells.map(unpackCell) }));
  }
}

function packCell(cell: SourceCell): PackedCell {
  return typeof cell === "object" && cell?.kind === "number" ? [cell.text] : cell;
}

function unpackCell(cell: PackedCell): SourceCell {
  return Array.isArray(cell) ? { kind: "number", text: cell[0] } : cell;
}
