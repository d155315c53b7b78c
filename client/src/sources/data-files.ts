import { QuickPickItemKind, type Uri, window, workspace } from "vscode";

const ENDINGS = ["csv", "tsv", "parquet", "json", "jsonl", "ndjson", "geojson", "xlsx"];
// One flat list, since VS Code's search drops an empty alternative.
const DATA_FILES = `**/*.{${ENDINGS.flatMap((ending) => [ending, ending.toUpperCase(), `${ending}.gz`]).join(",")}}`;
const NOT_DATA = "{**/.*/**,**/node_modules/**,**/package.json,**/package-lock.json,**/tsconfig.json}";
const MOST_LISTED = 2_000;

/** Asks for one of the workspace's data files. A database is the other way to start, so it is offered too. */
export async function chooseData(title: string): Promise<Uri | "database" | undefined> {
  const files = (await workspace.findFiles(DATA_FILES, NOT_DATA, MOST_LISTED))
    .map((uri) => ({ label: workspace.asRelativePath(uri), data: uri }))
    .sort((a, b) => a.label.localeCompare(b.label));
  const choices = [
    ...files,
    { label: "", kind: QuickPickItemKind.Separator, data: undefined },
    { label: "$(database) Add a connection to a database…", data: "database" as const },
  ];
  const placeHolder =
    files.length > 0 ? "A data file to draft rules for" : "This folder holds no CSV, Parquet, JSON or Excel file";
  return (await window.showQuickPick(choices, { title, placeHolder }))?.data;
}
