import { createWriteStream, statSync } from "node:fs";
import { pipeline } from "node:stream/promises";
import { replaceFile } from "../project/replace-file";

/** Writes to standard output, or to a file that is replaced only once all of the text is there. */
export async function writeOutput(text: string | AsyncIterable<string>, file?: string): Promise<void> {
  if (file === undefined) return toStandardOutput(text);
  const chunks = typeof text === "string" ? [text] : text;
  // A device or a pipe cannot be replaced.
  if (statSync(file, { throwIfNoEntry: false })?.isFile() === false) return pipeline(chunks, createWriteStream(file));
  await replaceFile(file, chunks);
}

async function toStandardOutput(text: string | AsyncIterable<string>): Promise<void> {
  for await (const chunk of typeof text === "string" ? [text] : text) {
    const error = await new Promise((resolve) => process.stdout.write(chunk, resolve));
    if (error) return;
  }
}
