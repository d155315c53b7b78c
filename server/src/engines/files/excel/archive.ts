import { readFile } from "node:fs/promises";
import { fromBufferPromise, type Entry, type ZipFile } from "yauzl";
import { LIMITS } from "../../../base/limits";
import { grouped } from "../../../base/text/prose";
import { EngineError } from "../../engine";
import { cannotRead } from "../../path-errors";
import type { DataFile } from "../locate";
import { parseXml, type XmlListener } from "./xml";

/** The zip file of a workbook. Its parts are unpacked as they are read. */
export class Archive {
  private constructor(
    readonly label: string,
    private readonly zip: ZipFile,
    private readonly entries: ReadonlyMap<string, Entry>,
    private readonly signal: AbortSignal,
  ) {}

  static async open({ path, label, stats }: DataFile, signal: AbortSignal): Promise<Archive> {
    if (stats.size > LIMITS.workbookBytes) throw tooLarge(`${label} is a workbook of`, LIMITS.workbookBytes, "bytes");
    const bytes = await readFile(path).catch((error: unknown) => Promise.reject(cannotRead(path, error)));
    try {
      const zip = await fromBufferPromise(bytes, { lazyEntries: true });
      if (zip.entryCount > LIMITS.workbookParts) throw tooLarge(`${label} has`, LIMITS.workbookParts, "parts");
      const entries = new Map<string, Entry>();
      for await (const entry of zip.eachEntry()) entries.set(entry.fileName.toLowerCase(), entry);
      return new Archive(label, zip, entries, signal);
    } catch (error) {
      throw error instanceof EngineError ? error : damaged(label);
    }
  }

  has(part: string): boolean {
    return this.entries.has(part.toLowerCase());
  }

  /** Pauses after each chunk, so that the caller can hand on what its listener has found. */
  async *stream(part: string, listener: XmlListener, mostBytes: number): AsyncGenerator<void, void> {
    const entry = this.entries.get(part.toLowerCase());
    if (!entry) throw damaged(this.label);
    // yauzl stops a part that unpacks to more than it declares, so its declared size can be relied on.
    const most = Math.min(mostBytes, Math.max(LIMITS.workbookBytes, entry.compressedSize * LIMITS.workbookPacking));
    if (entry.uncompressedSize > most) throw tooLarge(`${this.label} has a part that unpacks to`, most, "bytes");
    try {
      yield* parseXml(await this.zip.openReadStreamPromise(entry), listener, this.signal);
    } catch (error) {
      throw error instanceof EngineError || this.signal.aborted ? error : damaged(this.label);
    }
  }

  async read(part: string, listener: XmlListener, mostBytes: number = LIMITS.workbookBytes): Promise<void> {
    const steps = this.stream(part, listener, mostBytes);
    while (!(await steps.next()).done);
  }
}

export function damaged(label: string): EngineError {
  return new EngineError("source", `${label} is not an .xlsx workbook, or it is damaged or has a password.`);
}

export function tooLarge(subject: string, most: number, unit: string): EngineError {
  return new EngineError("source", `${subject} more than ${grouped(most)} ${unit}. Save the sheet as CSV.`);
}
