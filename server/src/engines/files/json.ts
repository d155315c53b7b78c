import { parse } from "lossless-json";
import { LIMITS } from "../../base/limits";
import { grouped, messageOf } from "../../base/text/prose";
import { EngineError } from "../engine";
import { readBlocks, textOf } from "./blocks";
import type { DataFile } from "./locate";
import { type NumberedValue, surveyObjects } from "./objects";
import type { Part } from "./part";
import { MalformedFile, type Origin } from "./place";
import { recordsAt, recordsIn } from "./records";
import type { Survey } from "./values/survey";

/** A float holds any number of up to 15 digits. Text with a longer one needs the slower, exact parser. */
const LONG_NUMBER = /[:,[]\s*-?[\d.]{16}/;
const BATCH = 10_000;

/** An array of objects, an object that holds one, or one object on each line. Undefined for a file with no text. */
export async function surveyJson(file: DataFile, survey: Survey, signal: AbortSignal): Promise<Part | undefined> {
  const { encoding, records } = survey.options;
  const lines: Origin = { label: file.label, unit: "line" };
  const blocks = (signal: AbortSignal): AsyncIterable<Buffer> =>
    readBlocks(file, encoding, signal, LIMITS.wholeFileBytes);
  const [first, second] = await firstLines(blocks(signal), lines);
  if (first === undefined) return undefined;
  const isNamedLines = /\.(jsonl|ndjson)(\.gz)?$/i.test(file.label);
  if (first.startsWith("{") && (isNamedLines || (second !== undefined && isJson(first)))) {
    return surveyObjects(lines, (signal) => readLines(blocks(signal), lines, records), survey, signal);
  }
  const objects: Origin = { ...lines, unit: "object" };
  return surveyObjects(objects, (signal) => readWhole(blocks(signal), lines, records), survey, signal);
}

/** The first two that are not blank. */
async function firstLines(blocks: AsyncIterable<Buffer>, origin: Origin): Promise<string[]> {
  const found: string[] = [];
  for await (const block of blocks) {
    for (const [text] of textOf(block, { origin, line: 1 }).matchAll(/\S[^\n]*/g)) {
      if (found.push(text) === 2) return found;
    }
  }
  return found;
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

async function* readLines(
  blocks: AsyncIterable<Buffer>,
  origin: Origin,
  records = "",
): AsyncGenerator<NumberedValue[], void> {
  let first = 1;
  for await (const block of blocks) {
    const texts = textOf(block, { origin, line: first }).split("\n");
    yield texts.flatMap((text, at) => {
      const line = first + at;
      const values = text.trim() ? recordsAt(read(text, origin, line), records, { origin, line }) : [];
      return values.map((value) => ({ line, value }));
    });
    first += texts.length - 1;
  }
}

async function* readWhole(
  blocks: AsyncIterable<Buffer>,
  origin: Origin,
  records: string | undefined,
): AsyncGenerator<NumberedValue[], void> {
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
  const start = { origin, line: 1 };
  const values = recordsIn(read(textOf(Buffer.concat(held.splice(0)), start), origin, 1), records, start);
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
    const cause = `the text is not valid JSON at character ${grouped((before.at(-1)?.length ?? 0) + 1)}.`;
    throw new MalformedFile({ origin, line: firstLine + before.length - 1 }, cause);
  }
}
