import { LIMITS } from "../../../base/limits";
import { cached } from "../../../base/text/groups";
import { grouped } from "../../../base/text/prose";
import { EngineError, type Cell } from "../../engine";
import { writtenText, type SourceCell } from "../cell";
import { columnNames } from "../column-names";
import type { Header } from "../header";
import type { ReaderOptions } from "../options";
import type { Origin } from "../place";
import { dateForms } from "./dates";
import type { Form } from "./form";
import { numberForms, usesDecimalComma } from "./numbers";
import { Tally } from "./tally";

/** The columns of a dataset, united by name over all its files, with what their values have shown. */
export class Survey {
  readonly columns: Tally[] = [];
  rows = 0;
  /** Some file is separated by semicolons, as is usual where the comma is the decimal mark. */
  hasSemicolons = false;
  /** Some file's first line was taken for its header with nothing to show that it is one. */
  namesMayBeCells = false;
  /** The same, or with only one cell to show it. */
  isHeaderUnsure = false;
  /** Which lines were skipped. */
  readonly notes: string[] = [];
  private readonly indexes = new Map<string, number>();
  private readonly unnamed = new Set<number>();
  private readonly forms: readonly Form[];

  constructor(readonly options: ReaderOptions) {
    const { asked, usual } = dateForms(options);
    this.forms = [...asked, ...numberForms(options), ...usual];
  }

  /** The place of the column of that name, which is added if it is new. SQL cannot tell names apart by case. */
  indexOf(name: string): number {
    return cached(this.indexes, name.toLowerCase(), () => {
      if (this.columns.length >= LIMITS.fileColumns) {
        throw new EngineError("source", `A file dataset can have at most ${grouped(LIMITS.fileColumns)} columns.`);
      }
      const tally = new Tally(name, this.declaredType(name) ? [] : this.forms);
      return this.columns.push(tally) - 1;
    });
  }

  /** Takes in a file's header, and gives the places of its columns. */
  addHeader({ names: header, mayBeData, isUnsure, note }: Header): number[] {
    this.namesMayBeCells ||= mayBeData;
    this.isHeaderUnsure ||= isUnsure;
    if (note) this.notes.push(note);
    const indexes = columnNames(header, this.options).map((name) => this.indexOf(name));
    for (const [at, index] of indexes.entries())
      if (!header[at]?.trim() && !this.options.names?.[at]) this.unnamed.add(index);
    return indexes;
  }

  /** The place of one more column, past the end of a header that has these. */
  addUnnamed(others: readonly number[]): number {
    const given = this.options.names?.[others.length];
    let index = this.indexOf(given ?? `column${others.length}`);
    for (let copy = 1; others.includes(index); copy++) index = this.indexOf(`column${others.length}_${copy}`);
    if (!given) this.unnamed.add(index);
    return index;
  }

  /** Spreadsheets save columns that were once used, with no name and no value. */
  isLeftover(index: number): boolean {
    return this.unnamed.has(index) && this.options.header !== false && this.columns[index]!.isBlank;
  }

  declaredType(name: string): string | undefined {
    const { types = [], all_varchar: isAllText } = this.options;
    const declared = [...types].find(([column]) => column.toLowerCase() === name.toLowerCase());
    return declared?.[1] ?? (isAllText ? "VARCHAR" : undefined);
  }

  add(column: number, cell: SourceCell, origin: Origin, line: number): void {
    const text = this.textOf(cell);
    if (text !== null) this.columns[column]?.add(text, typeof cell === "object" ? cell?.kind : undefined, origin, line);
  }

  /** A cell's text for DuckDB. In a column of nested values that is JSON, for the plain values too. */
  loadedText(column: number, cell: SourceCell): Cell {
    const text = this.textOf(cell);
    if (text === null || !this.columns[column]?.isNested) return text;
    return typeof cell === "string" && !/^(true|false)$/.test(cell) ? JSON.stringify(cell) : writtenText(cell);
  }

  /** Null for an empty cell. A stored number is written as the options say that text is. */
  private textOf(cell: SourceCell): Cell {
    if (cell === undefined || cell === null) return null;
    const hasComma = typeof cell === "object" && cell.kind === "number" && usesDecimalComma(this.options);
    const text = hasComma ? cell.text.replace(".", ",") : writtenText(cell);
    return this.options.nullstr?.includes(text.trim()) ? null : text;
  }
}
