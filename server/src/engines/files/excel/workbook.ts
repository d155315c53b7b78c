import { posix } from "node:path";
import { LIMITS } from "../../../base/limits";
import { cached } from "../../../base/text/groups";
import { damaged, tooLarge, type Archive } from "./archive";
import { RichText, unescapeText } from "./rich-text";
import { shownBy, type Shown } from "./times";
import { decodeXml, type Attributes, type XmlListener } from "./xml";

export interface Sheet {
  readonly name: string;
  readonly part: string;
}

export interface Workbook {
  readonly archive: Archive;
  /** Those that can hold cells, which a chart cannot. */
  readonly sheets: readonly Sheet[];
  readonly is1904: boolean;
  /** The program that wrote it saves 0 for each formula, and leaves the work to Excel. */
  readonly hasDummyResults: boolean;
  /** By a cell's style. */
  readonly styles: readonly (Shown | undefined)[];
  readonly strings: readonly string[];
}

interface Link {
  readonly id: string | undefined;
  /** The last word of its type, which strict and transitional files share. */
  readonly kind: string;
  readonly part: string;
}

/** With `fullCalcOnLoad`, the mark of XlsxWriter and its ports, which pandas and Polars write with. */
const XLSXWRITER_CALC_ID = "124519";

/** Reads all that is needed to make sense of a sheet's cells. */
export async function readWorkbook(archive: Archive): Promise<Workbook> {
  const main = (await linksOf(archive, "")).find(({ kind }) => kind === "officeDocument");
  if (!main) throw damaged(archive.label);
  const links = await linksOf(archive, main.part);
  const byId = new Map(links.map((link) => [link.id, link]));
  const sheets: Sheet[] = [];
  let [is1904, hasDummyResults] = [false, false];
  await archive.read(main.part, {
    open(name, attributes) {
      const { date1904, fullCalcOnLoad, calcId, name: title = "" } = attributes();
      if (name === "workbookPr") is1904 ||= isTrue(date1904);
      if (name === "calcPr") hasDummyResults = isTrue(fullCalcOnLoad) && calcId === XLSXWRITER_CALC_ID;
      if (name !== "sheet") return;
      const link = byId.get(linkIdIn(attributes()));
      if (link?.kind === "worksheet") sheets.push({ name: unescapeText(decodeXml(title)), part: link.part });
    },
  });
  const [styles, strings] = ["styles", "sharedStrings"].map((wanted) => links.find(({ kind }) => kind === wanted));
  return {
    archive,
    sheets,
    is1904,
    hasDummyResults,
    styles: styles && archive.has(styles.part) ? await readStyles(archive, styles.part) : [],
    strings: strings && archive.has(strings.part) ? await readStrings(archive, strings.part) : [],
  };
}

function isTrue(flag: string | undefined): boolean {
  return flag === "1" || flag === "true";
}

function linkIdIn(attributes: Attributes): string | undefined {
  return Object.entries(attributes).find(([name]) => name.endsWith(":id"))?.[1];
}

async function linksOf(archive: Archive, part: string): Promise<Link[]> {
  const { dir, base } = posix.parse(part);
  const links: Link[] = [];
  await archive.read(posix.join(dir, "_rels", `${base}.rels`), {
    open(_, attributes) {
      const { Id: id, Type: type, Target: target } = attributes();
      if (type === undefined || target === undefined) return;
      const path = posix.join(target.startsWith("/") ? "" : dir, decodeXml(target));
      links.push({ id, kind: posix.basename(type), part: path.replace(/^\//, "") });
    },
  });
  return links;
}

async function readStyles(archive: Archive, part: string): Promise<(Shown | undefined)[]> {
  const codes = new Map<number, string>();
  const formats: number[] = [];
  let list: string | undefined;
  await archive.read(part, {
    open(name, attributes) {
      if (name === "numFmts" || name === "cellXfs") list = name;
      if (name === "xf" && list === "cellXfs") formats.push(Number(attributes().numFmtId ?? 0));
      if (name === "numFmt" && list === "numFmts") {
        codes.set(Number(attributes().numFmtId), decodeXml(attributes().formatCode ?? ""));
      }
    },
    close(name) {
      if (name === list) list = undefined;
    },
  });
  const known = new Map<number, Shown | undefined>();
  return formats.map((id) => cached(known, id, () => shownBy(id, codes.get(id))));
}

async function readStrings(archive: Archive, part: string): Promise<string[]> {
  const strings: string[] = [];
  const current = new RichText();
  const allow = (count: number): void => {
    if (count > LIMITS.workbookStrings)
      throw tooLarge(`${archive.label} has`, LIMITS.workbookStrings, "different texts");
  };
  const listener: XmlListener = {
    open: (name, attributes) => (name === "sst" ? allow(Number(attributes().uniqueCount)) : current.open(name)),
    text: (text) => current.text(text),
    close: (name) => (name === "si" ? allow(strings.push(current.take())) : current.close(name)),
  };
  await archive.read(part, listener, LIMITS.wholeFileBytes);
  return strings;
}
