// A workbook of 1,000,000 × 10 cells, against the same rows as CSV; and how soon one past a limit is refused.
import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { column, number, workbook } from "../test/files/workbook";
import { CLI, TestProject } from "../test/support/project";
import { rounded, usageOf } from "./support/measure";

const ROWS = 1_000_000;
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

async function measure(name: string, bytes: Buffer, expected: RegExp): Promise<object> {
  const rules = `dataset t\n  file: ${name}\n  rule total\n    metric: sum(amount)\n    fail: < 0\n`;
  const project = new TestProject({ [name]: bytes, "t.dqrule": rules });
  const launch = { cwd: project.root, statuses: [0, 2] };
  const usage = await usageOf([process.execPath, CLI, "run", "--format", "json"], launch);
  assert.match(usage.stdout, expected);
  const fileMB = rounded(statSync(project.path(name)).size / 1e6);
  return {
    "file, MB": fileMB,
    s: rounded(usage.seconds),
    "CPU, s": rounded(usage.cpuSeconds),
    "peak MB": usage.peakMB,
  };
}

async function main(): Promise<void> {
  const total = new RegExp(`"value": ?"?${((400 * 401) / 2 / 4) * (ROWS / 400)}\\b`);
  const strings = WORDS.map((word) => `<t>${word}</t>`);
  const farCell = `${column(number(1))}<row r="50000"><c r="XFD50000"><v>1</v></c></row>`;
  const bomb = Buffer.alloc(300_000_000, "<row/>");
  console.table({
    CSV: await measure("t.csv", allRows(csvRow), total),
    workbook: await measure("t.xlsx", workbook({ sheets: { S: allRows(sheetRow) }, formats: [14], strings }), total),
    "a cell at XFD50000": await measure("t.xlsx", workbook({ sheets: { S: farCell } }), /past column 10,000/),
    "a zip bomb": await measure("t.xlsx", workbook({ sheets: { S: bomb } }), /unpacks to more than/),
  });
}

void main();
