import { matchName } from "../../../base/text/names";
import { listOf } from "../../../base/text/prose";
import { EngineError } from "../../engine";
import type { DataFile } from "../locate";
import type { Part } from "../part";
import type { Survey } from "../values/survey";
import { Archive, damaged } from "./archive";
import { packRows } from "./packed-rows";
import { originOf, readSheet } from "./sheet";
import { surveyTable } from "./table";
import { readWorkbook, type Sheet, type Workbook } from "./workbook";

export async function surveyExcel(
  file: DataFile,
  wanted: string | undefined,
  survey: Survey,
  signal: AbortSignal,
): Promise<Part | undefined> {
  const workbook = await readWorkbook(await Archive.open(file, signal));
  const sheet = await chooseSheet(workbook, wanted);
  const packs = await packRows(readSheet(workbook, sheet));
  const table = await surveyTable(packs, originOf(workbook, sheet), survey, signal);
  return table && { label: file.label, ...table };
}

async function chooseSheet(workbook: Workbook, wanted: string | undefined): Promise<Sheet> {
  const { sheets, archive } = workbook;
  const [first] = sheets;
  if (!first) throw damaged(archive.label);
  const found =
    wanted === undefined ? await filledSheets(workbook) : matchName(wanted, sheets, ({ name }) => name.trim());
  if (found.length === 1 || (wanted === undefined && found.length === 0)) return found[0] ?? first;
  const names = listOf((wanted === undefined ? found : sheets).map(({ name }) => name.trim()));
  const cause = wanted === undefined ? "has several sheets" : `has no sheet ${wanted}`;
  throw new EngineError("source", `${archive.label} ${cause}. Set \`sheet\` to ${names}.`, {
    advised: [{ key: "sheet" }],
  });
}

async function filledSheets(workbook: Workbook): Promise<readonly Sheet[]> {
  if (workbook.sheets.length === 1) return workbook.sheets;
  const filled: Sheet[] = [];
  for (const sheet of workbook.sheets) {
    const batches = readSheet(workbook, sheet);
    if (!(await batches.next()).done) filled.push(sheet);
    await batches.return();
  }
  return filled;
}
