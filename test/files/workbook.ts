import { strToU8, zipSync } from "fflate";

const TYPES = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

export interface WorkbookParts {
  /** By name, the XML of a sheet's rows, or `null` for a chart sheet. */
  readonly sheets: Readonly<Record<string, string | Uint8Array | null>>;
  /** Style 1 has the first of these, and so on. A number is a built-in format. */
  readonly formats?: readonly (string | number)[];
  /** The XML of each shared string. */
  readonly strings?: readonly string[];
  /** Elements of the workbook itself. */
  readonly settings?: string;
}

export const text = (value: string): string => `<c t="inlineStr"><is><t>${value}</t></is></c>`;
export const number = (value: number | string, style = 0): string => `<c s="${style}"><v>${value}</v></c>`;
export const row = (...cells: string[]): string => `<row>${cells.join("")}</row>`;
/** A sheet of one column, `v`. */
export const column = (...cells: string[]): string => [text("v"), ...cells].map((cell) => row(cell)).join("");

/** The files of a workbook, for cells that no library for writing them would make. */
export function partsOf({
  sheets,
  formats = [],
  strings = [],
  settings = "",
}: WorkbookParts): Record<string, Uint8Array> {
  const link = (id: string, type: string, target: string): string =>
    `<Relationship Id="${id}" Type="${TYPES}/${type}" Target="${target}"/>`;
  const entries = Object.entries(sheets);
  const codes = formats.map((code, at) =>
    typeof code === "string" ? `<numFmt numFmtId="${164 + at}" formatCode="${code}"/>` : "",
  );
  const styles = formats.map((code, at) => `<xf numFmtId="${typeof code === "string" ? 164 + at : code}"/>`);
  const names = entries.map(([name], at) => `<sheet name="${name}" sheetId="${at + 1}" r:id="s${at}"/>`);
  const links = entries.map(([, rows], at) =>
    link(`s${at}`, rows === null ? "chartsheet" : "worksheet", `/xl/s${at}.xml`),
  );
  links.push(link("styles", "styles", "styles.xml"), link("strings", "sharedStrings", "strings.xml"));
  const parts: Record<string, string | Uint8Array> = {
    "_rels/.rels": `<Relationships>${link("main", "officeDocument", "xl/workbook.xml")}</Relationships>`,
    "xl/workbook.xml": `<workbook xmlns:r="${TYPES}">${settings}<sheets>${names.join("")}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships>${links.join("")}</Relationships>`,
    "xl/styles.xml": `<styleSheet><numFmts>${codes.join("")}</numFmts><cellXfs><xf/>${styles.join("")}</cellXfs></styleSheet>`,
    "xl/strings.xml": `<sst>${strings.map((string) => `<si>${string}</si>`).join("")}</sst>`,
  };
  for (const [at, [, rows]] of entries.entries()) {
    const whole = ["<worksheet><sheetData>", rows ?? "", "</sheetData></worksheet>"].map(bytesOf);
    parts[`xl/s${at}.xml`] = rows === null ? "<chartsheet/>" : Buffer.concat(whole);
  }
  return Object.fromEntries(Object.entries(parts).map(([name, content]) => [name, bytesOf(content)]));
}

export function workbook(parts: WorkbookParts): Buffer {
  return Buffer.from(zipSync(partsOf(parts)));
}

function bytesOf(content: string | Uint8Array): Uint8Array {
  return typeof content === "string" ? strToU8(content) : content;
}
