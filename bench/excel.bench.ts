// Workbooks at the limits and past them, under a cap on memory. A refusal also has a cap on processor time.
import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { LIMITS } from "../server/src/base/limits";
import { column, number, row, workbook } from "../test/files/workbook";
import { CLI, TestProject } from "../test/support/project";
import { rounded, usageOf, type Command } from "./support/measure";

const ROWS = 1_000_000;
/** Past these, Linux refuses the process more memory or ends it. Memory that is asked for counts, even if unused. */
const READING: Command = ["prlimit", "--data=1000000000"];
const REFUSING: Command = [...READING, "--cpu=2"];
const WORDS = ["id", "shop", "amount", "quantity", "day", "status", "city", "rating", "zone", "kind", "paid", "open"];
const FIRST_DAY = { serial: 46_023, ms: Date.UTC(2026, 0, 1) };

type Value = number | { readonly word: number } | { readonly day: number };

function valuesOf(line: number): Value[] {
  if (line === 1) return WORDS.slice(0, 10).map((_, word) => ({ word }));
  const word = (every: number): Value => ({ word: 10 + (Math.floor(line / every) % 2) });
  const day = { day: Math.floor(line / 3_000) };
  return [line, line % 7, (1 + (line % 400)) / 4, line % 3, day, word(5), word(900), line % 5, word(70), word(11)];
}

function sheetRow(line: number): string {
  const cells = valuesOf(line).map((value, at) => {
    const start = `<c r="${"ABCDEFGHIJ"[at]}${line}"`;
    if (typeof value === "number") return `${start}><v>${value}</v></c>`;
    return "word" in value
      ? `${start} t="s"><v>${value.word}</v></c>`
      : `${start} s="1"><v>${FIRST_DAY.serial + value.day}</v></c>`;
  });
  return `<row r="${line}">${cells.join("")}</row>`;
}

function csvRow(line: number): string {
  const cells = valuesOf(line).map((value) => {
    if (typeof value === "number") return value;
    return "word" in value
      ? WORDS[value.word]
      : new Date(FIRST_DAY.ms + value.day * 86_400_000).toISOString().slice(0, 10);
  });
  return `${cells.join()}\n`;
}

function allRows(write: (line: number) => string): Buffer {
  return Buffer.concat(Array.from({ length: ROWS + 1 }, (_, at) => Buffer.from(write(at + 1))));
}

async function measure(caps: Command, name: string, bytes: Buffer, expected: RegExp): Promise<object> {
  const rules = `dataset t\n  file: ${name}\n  rule total\n    metric: sum(amount)\n    fail: < 0\n`;
  const project = new TestProject({ [name]: bytes, "t.dqrule": rules });
  const launch = { cwd: project.root, statuses: [0, 2] };
  const usage = await usageOf([...caps, process.execPath, CLI, "run", "--format", "json"], launch);
  assert.match(usage.stdout, expected);
  const fileMB = rounded(statSync(project.path(name)).size / 1e6);
  return {
    "file, MB": fileMB,
    s: rounded(usage.seconds),
    "CPU, s": rounded(usage.cpuSeconds),
    "peak MB": usage.peakMB,
  };
}

/** A sheet whose amounts add up to the number of its rows, beside the first of these texts. */
function withTexts(rows: number, texts: readonly string[]): Buffer {
  const shared = (at: number): string => `<c t="s"><v>${at}</v></c>`;
  const sheet = row(shared(0), shared(1)) + row(number(1), shared(2)).repeat(rows);
  return workbook({ sheets: { S: sheet }, strings: ["amount", "note", ...texts].map((text) => `<t>${text}</t>`) });
}

async function main(): Promise<void> {
  const sum = (value: number): RegExp => new RegExp(`"value": ?"?${value}\\b`);
  const read = (bytes: Buffer, total: number): Promise<object> => measure(READING, "t.xlsx", bytes, sum(total));
  const refuse = (sheet: string | Buffer, message: RegExp): Promise<object> =>
    measure(REFUSING, "t.xlsx", workbook({ sheets: { S: sheet } }), message);

  const total = ((400 * 401) / 2 / 4) * (ROWS / 400);
  const strings = WORDS.map((word) => `<t>${word}</t>`);
  const longText = "x".repeat(30_000);
  const longRows = Math.floor(LIMITS.sheetTextBytes / (longText.length + 2));
  const manyTexts = Array.from({ length: LIMITS.workbookStrings - 2 }, (_, at) => `text ${at}`);
  const farCell = (reference: string): string => row(`<c r="${reference}"><v>1</v></c>`);
  console.table({
    CSV: await measure(READING, "t.csv", allRows(csvRow), sum(total)),
    "the most text": await read(withTexts(longRows, [longText]), longRows),
    "the most different texts": await read(withTexts(1, manyTexts), 1),
    "a cell at XFD50000": await refuse(column(number(1)) + farCell("XFD50000"), /past column 10,000/),
    "too many cells": await refuse(farCell("NAA1") + row(number(1)).repeat(6_000), /spans 9,491 columns/),
    "a zip bomb": await refuse(Buffer.alloc(300_000_000, "<row/>"), /unpacks to more than/),
    "1,000,000 × 10 cells": await read(workbook({ sheets: { S: allRows(sheetRow) }, formats: [14], strings }), total),
  });
}

void main();
