import { parse } from "lossless-json";
import { LIMITS } from "../../limits";
import { grouped, messageOf } from "../../text/prose";
import { EngineError } from "../engine";
import { readBlocks, textOf } from "./blocks";
import type { DataFile } from "./locate";
import { surveyObjects, type NumberedValue } from "./objects";
import type { Part } from "./part";
import { malformed, type Origin } from "./place";
import type { Survey } from "./values/survey";

/** A float holds any number of up to 15 digits. Text with a longer one needs the slower, exact parser. */
const LONG_NUMBER = /[:,[]\s*-?[\d.]{16}/;
const BATCH = 10_000;

/** An array of objects, or one object on each line, whatever the file's name ends in. */
export async function surveyJson(file: DataFile, survey: Survey, signal: AbortSignal): Promise<Part> {
  const { encoding } = survey.options;
  const lines: Origin = { label: file.label, unit: "line" };
  const blocks = (signal: AbortSignal): AsyncIterable<Buffer> =>
    readBlocks(file, encoding, signal, LIMITS.wholeFileBytes);
  if (await isJsonLines(blocks(signal), lines, /\.(jsonl|ndjson)\b/i.test(file.label))) {
    return surveyObjects(lines, (signal) => readLines(blocks(signal), lines), survey, signal);
  }
  return surveyObjects({ ...lines, unit: "object" }, (signal) => readWhole(blocks(signal), lines), survey, signal);
}

async function isJsonLines(blocks: AsyncIterable<Buffer>, origin: Origin, isNamedSo: boolean): Promise<boolean> {
  for await (const block of blocks) {
    const first = textOf(block, { origin, line: 1 }).trimStart().split("\n", 1)[0]!.trimEnd();
    if (first !== "") return first.startsWith("{") && (isNamedSo || first.endsWith("}"));
  }
  return true;
}

async function* readLines(blocks: AsyncIterable<Buffer>, origin: Origin): AsyncGenerator<NumberedValue[], void> {
  let first = 1;
  for await (const block of blocks) {
    const texts = textOf(block, { origin, line: first }).split("\n");
    yield texts.flatMap((text, at) =>
      text.trim() ? [{ line: first + at, value: read(text, origin, first + at) }] : [],
    );
    first += texts.length - 1;
  }
}

async function* readWhole(blocks: AsyncIterable<Buffer>, origin: Origin): AsyncGenerator<NumberedValue[], void> {
  const held: Buffer[] = [];
  let bytes = 0;
  for await (const block of blocks) {
    held.push(block);
    if ((bytes += block.length) > LIMITS.wholeFileBytes) {
      const limit = `${grouped(LIMITS.wholeFileBytes)} bytes`;
      throw new EngineError(
        "source",
        `${origin.label} is one JSON value of more than ${limit}. Save it as JSON Lines.`,
      );
    }
  }
  const values = [read(textOf(Buffer.concat(held.splice(0)), { origin, line: 1 }), origin, 1)].flat();
  for (let from = 0; from < values.length; from += BATCH) {
    yield values.slice(from, from + BATCH).map((value, at) => ({ line: from + at + 1, value }));
  }
}

function read(text: string, origin: Origin, firstLine: number): unknown {
  try {
    if (!LONG_NUMBER.test(text)) return JSON.parse(text);
  } catch {
    // The other parser always says where the fault is.
  }
  try {
    return parse(text, null, { onDuplicateKey: ({ newValue }) => newValue });
  } catch (error) {
    const before = text.slice(0, Number(/at position (\d+)$/.exec(messageOf(error))?.[1] ?? 0)).split("\n");
    const cause = `the text is not valid JSON at character ${grouped(before.at(-1)!.length + 1)}.`;
    throw malformed({ origin, line: firstLine + before.length - 1 }, cause);
  }
}
