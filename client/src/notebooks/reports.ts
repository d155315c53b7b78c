import type { NotebookCell } from "vscode";
import type { CellReport } from "../../../server/src/protocol/notebooks";
import { REPORT_MIME } from "./output";

/** The reports among a cell's outputs, from this window's runs or as they were saved. */
export function reportsOf({ outputs }: NotebookCell): CellReport[] {
  const items = outputs.flatMap((output) => output.items).filter(({ mime }) => mime === REPORT_MIME);
  return items.map(({ data }) => JSON.parse(new TextDecoder().decode(data)) as CellReport);
}
