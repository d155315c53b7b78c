import { readFile } from "node:fs/promises";
import { LIMITS } from "../../limits";
import { matchName } from "../../text/names";
import { grouped, listOf } from "../../text/prose";
import { EngineError, type Cell } from "../engine";
import type { SourceCell } from "./cell";
import { findHeader, isBlank, looksLikeData, NO_HEADER } from "./header";
import type { DataFile } from "./locate";
import { placed, type Part } from "./part";
import { malformed, type Origin } from "./place";
import type { Survey } from "./values/survey";

const ROWS_TO_JUDGE = 60;
/** Excel counts days from here, so a time with no date falls on this one. */
const DAY_ZERO = /^1899-12-3[01] /;

interface Sheet {
  readonly sheet: string;
  readonly data: readonly (readonly unknown[])[];
}

export async function surveyExcel(
  file: DataFile,
  wanted: string | undefined,
  survey: Survey,
): Promise<Part | undefined> {
  const { sheet, data } = chooseSheet(await readSheets(file), wanted, file);
  const { options } = survey;
  const origin: Origin = { label: `${file.label}, sheet ${sheet}`, unit: "row" };
  const grid = data.map((row) => row.map((value) => cellOf(value, survey)));
  const skipped = options.skip ?? 0;
  const top = grid.slice(skipped, skipped + ROWS_TO_JUDGE);
  const isPlaced = options.skip !== undefined || options.header === false || top.every(isBlank);
  const at = isPlaced ? grid.findIndex((row, index) => index >= skipped && !isBlank(row)) : findHeader(top);
  const header = grid[at];
  if (!header) return undefined;
  if (options.header === undefined && looksLikeData(header, grid.slice(at + 1))) {
    throw malformed({ origin, line: at + 1 }, NO_HEADER.cause, NO_HEADER.choices);
  }

  const columns = survey.indexesOf(header);
  const rows: SourceCell[][] = [];
  for (let index = options.header === false ? at : at + 1; index < grid.length; index++) {
    if (isBlank(grid[index]!)) continue;
    const row = placed(grid[index]!, columns);
    for (const [at, column] of columns.entries()) {
      const value = survey.valueOf(row[column]);
      if (value !== null && typeof data[index]![at] === "number") survey.columns[column]!.noteNumber(value);
      if (value !== null) survey.columns[column]!.add(value, origin, index + 1);
    }
    rows.push(row);
  }
  survey.rows += rows.length;
  return { label: file.label, columns, rows: () => [rows] };
}

async function readSheets(file: DataFile): Promise<readonly Sheet[]> {
  if (file.stats.size > LIMITS.workbookBytes) {
    throw new EngineError(
      "source",
      `${file.label} is a workbook of more than ${grouped(LIMITS.workbookBytes)} bytes. Save the sheet as CSV.`,
    );
  }
  const [{ default: readWorkbook }, bytes] = await Promise.all([import("read-excel-file/node"), readFile(file.path)]);
  return readWorkbook(bytes, { trim: false }).catch(() => {
    throw new EngineError("source", `${file.label} is not an .xlsx workbook, or it is damaged or has a password.`);
  });
}

function chooseSheet(sheets: readonly Sheet[], wanted: string | undefined, file: DataFile): Sheet {
  const filled = sheets.filter(({ data }) => data.length > 0);
  const found = wanted === undefined ? filled : matchName(wanted, sheets, ({ sheet }) => sheet.trim());
  if (found.length === 1 || (wanted === undefined && found.length === 0)) return found[0] ?? sheets[0]!;
  const names = listOf(sheets.map(({ sheet }) => sheet));
  const cause = wanted === undefined ? "has several sheets" : `has no sheet ${wanted}`;
  throw new EngineError("source", `${file.label} ${cause}. Set \`sheet\` to ${names}.`);
}

function cellOf(value: unknown, survey: Survey): Cell {
  if (value === null || value === undefined || value === "") return null;
  // Excel stores floats and shows 15 digits of them, so its 0.1 + 0.2 is 0.3.
  if (typeof value === "number")
    return survey.numberText(String(Number.isSafeInteger(value) ? value : Number(value.toPrecision(15))));
  if (!(value instanceof Date)) return String(value);
  // A time is a fraction of a day, which can come out a millisecond short.
  const time = new Date(Math.round(value.getTime() / 10) * 10).toISOString().replace("T", " ");
  return time
    .replace(/(\.000)?Z$/, "")
    .replace(DAY_ZERO, "")
    .replace(/ 00:00:00$/, "");
}
