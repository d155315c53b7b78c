import { LIMITS } from "../../../base/limits";
import { grouped } from "../../../base/text/prose";
import type { SourceCell, SourceRow } from "../cell";
import { MalformedFile, type Origin } from "../place";
import { damaged, tooLarge } from "./archive";
import { RichText, unescapeText } from "./rich-text";
import { storedTimeText, timeText } from "./times";
import type { Sheet, Workbook } from "./workbook";
import type { Attributes, XmlListener } from "./xml";

/** A batch has this many rows, as each costs time for every column, or fewer if they hold this much text. */
const BATCH = { rows: 500, bytes: 1_000_000 };

export function originOf({ archive }: Workbook, sheet: Sheet): Origin {
  return { label: `${archive.label}, sheet ${sheet.name}`, file: archive.label, unit: "row" };
}

/** A sheet's rows that have cells, in batches that are never empty. */
export async function* readSheet(workbook: Workbook, sheet: Sheet): AsyncGenerator<SourceRow[], void> {
  const reader = new SheetReader(workbook, originOf(workbook, sheet));
  const steps = workbook.archive.stream(sheet.part, reader, LIMITS.sheetBytes);
  try {
    while (!(await steps.next()).done) yield* reader.batches.splice(0);
  } finally {
    await steps.return();
  }
  yield* [...reader.batches, reader.rows].filter((rows) => rows.length > 0);
}

class SheetReader implements XmlListener {
  readonly batches: SourceRow[][] = [];
  /** Those since the last batch. */
  readonly rows: SourceRow[] = [];
  private width = 0;
  private height = 0;
  private bytes = 0;
  private batchedBytes = 0;
  private line = 0;
  private cells: SourceCell[] = [];
  private column = -1;
  private cell: Attributes = {};
  private value: string | undefined;
  private formula: string | undefined;
  private inside: string | undefined;
  private readonly inline = new RichText();

  constructor(
    private readonly workbook: Workbook,
    private readonly origin: Origin,
  ) {}

  open(name: string, attributes: () => Attributes): void {
    this.inside = name;
    if (name === "c") {
      this.cell = attributes();
      this.column = this.cell.r ? columnOf(this.cell.r) : this.column + 1;
      this.value = this.formula = undefined;
    } else if (name === "v") this.value = "";
    else if (name === "f") this.formula = "";
    else if (name === "row") {
      this.line = Number(attributes().r ?? this.line + 1);
      this.column = -1;
    } else this.inline.open(name);
  }

  text(text: string): void {
    if (this.inside === "v") this.value += text;
    else if (this.inside === "f") this.formula += text;
    else this.inline.text(text);
  }

  close(name: string): void {
    this.inside = undefined;
    if (name === "c") this.place(this.content());
    else if (name === "row") this.endRow();
    else this.inline.close(name);
  }

  private content(): SourceCell {
    const { value, formula, workbook } = this;
    const { t: type = "n", s: style = "0" } = this.cell;
    const inline = type === "inlineStr" ? this.inline.take() : "";
    if (inline !== "") return inline;
    // Only a formula that gives text can have an empty result.
    const isUnsaved = type === "str" ? value === undefined : !value || (value === "0" && workbook.hasDummyResults);
    if (formula !== undefined && isUnsaved) return { kind: "error", text: `=${formula}` };
    if (type === "e") return { kind: "error", text: value || "#N/A" };
    if (!value) return null;
    if (type === "str" || type === "inlineStr") return unescapeText(value);
    if (type === "b") return String(value === "1" || value === "true");
    if (type === "s") {
      const shared = workbook.strings[Number(value)];
      if (shared === undefined) throw damaged(workbook.archive.label);
      return shared;
    }
    const shown = workbook.styles[Number(style)];
    if (type === "d") return storedTimeText(value, shown);
    const number = Number(value);
    if (!Number.isFinite(number) || value.trim() === "") return { kind: "error", text: value };
    return (shown && timeText(number, shown, workbook.is1904)) ?? { kind: "number", text: numberText(number, value) };
  }

  private place(content: SourceCell): void {
    if (!content) return;
    if (this.column < 0) throw damaged(this.workbook.archive.label);
    if (this.column >= LIMITS.fileColumns) {
      const cause = `there is a cell past column ${grouped(LIMITS.fileColumns)}, the last that a dataset can have.`;
      throw new MalformedFile({ origin: this.origin, line: this.line }, cause);
    }
    // A small file can use one long text in any number of cells.
    this.bytes += typeof content === "string" ? Buffer.byteLength(content) : content.text.length;
    if (this.bytes > LIMITS.sheetTextBytes)
      throw tooLarge(`${this.origin.label} has`, LIMITS.sheetTextBytes, "bytes of text");
    this.cells[this.column] = content;
  }

  private endRow(): void {
    if (this.cells.length === 0) return;
    this.width = Math.max(this.width, this.cells.length);
    if (++this.height * this.width > LIMITS.sheetCells) {
      throw tooLarge(`${this.origin.label} spans ${grouped(this.width)} columns, and`, LIMITS.sheetCells, "cells");
    }
    this.rows.push({ line: this.line, cells: this.cells });
    this.cells = [];
    if (this.rows.length < BATCH.rows && this.bytes - this.batchedBytes < BATCH.bytes) return;
    this.batches.push(this.rows.splice(0));
    this.batchedBytes = this.bytes;
  }
}

/** From 0, for a reference such as `AB12`. */
function columnOf(reference: string): number {
  let column = 0;
  for (let at = 0; reference.charCodeAt(at) >= 65; at++) column = column * 26 + (reference.charCodeAt(at) & 31);
  return column - 1;
}

/** Excel stores floats and shows 15 digits of them, so its 0.1 + 0.2 is 0.3. */
function numberText(number: number, stored: string): string {
  if (stored.length <= 15 || Number.isSafeInteger(number)) return String(number);
  // Other programs write long integers in full, and two keys must not become one.
  return /^-?[1-9]\d*$/.test(stored) ? stored : String(Number(number.toPrecision(15)));
}
