import { LIMITS } from "../../../limits";
import { grouped } from "../../../text/prose";
import { EngineError, type Cell, type Row } from "../../engine";
import type { SourceCell } from "../cell";
import { columnNames } from "../header";
import type { ReaderOptions } from "../options";
import type { Origin } from "../place";
import { dateForms } from "./dates";
import type { Form } from "./form";
import { numberForms, usesDecimalComma } from "./numbers";
import { ColumnProfile } from "./profile";

/** The columns of a dataset, united by name over all its files, with what their values have shown. */
export class Survey {
  readonly columns: ColumnProfile[] = [];
  rows = 0;
  /** Some file is separated by semicolons, as is usual where the comma is the decimal mark. */
  hasSemicolons = false;
  private readonly indexes = new Map<string, number>();
  private readonly unnamed = new Set<number>();
  private readonly forms: readonly Form[];

  constructor(readonly options: ReaderOptions) {
    const { asked, usual } = dateForms(options);
    this.forms = [...asked, ...numberForms(options), ...usual];
  }

  /** The place of the column of that name, which is added if it is new. SQL cannot tell names apart by case. */
  indexOf(name: string): number {
    const key = name.toLowerCase();
    if (!this.indexes.has(key)) {
      if (this.columns.length >= LIMITS.fileColumns) {
        throw new EngineError("source", `A file dataset can have at most ${grouped(LIMITS.fileColumns)} columns.`);
      }
      const isSettled = this.options.all_varchar || this.declaredType(name) !== undefined;
      this.indexes.set(key, this.columns.push(new ColumnProfile(name, isSettled ? [] : this.forms)) - 1);
    }
    return this.indexes.get(key)!;
  }

  /** The places of a file's columns, from the cells of its header. */
  indexesOf(header: Row): number[] {
    const indexes = columnNames(header, this.options).map((name) => this.indexOf(name));
    for (const [at, index] of indexes.entries())
      if (!header[at]?.trim() && !this.options.names?.[at]) this.unnamed.add(index);
    return indexes;
  }

  /** Spreadsheets save columns that were once used, with no name and no value. */
  isLeftover(index: number): boolean {
    const { values, placeholders } = this.columns[index]!;
    return this.unnamed.has(index) && this.options.header !== false && values + placeholders.size === 0;
  }

  /** A number that its format holds as one, written as the options say that text is. */
  numberText(plain: string): string {
    return usesDecimalComma(this.options) ? plain.replace(".", ",") : plain;
  }

  declaredType(name: string): string | undefined {
    return [...(this.options.types ?? [])].find(([column]) => column.toLowerCase() === name.toLowerCase())?.[1];
  }

  add(column: number, cell: SourceCell, origin: Origin, line: number): void {
    const [profile, text] = [this.columns[column], this.valueOf(cell)];
    if (!profile || text === null) return;
    if (typeof cell === "object" && cell?.kind === "number") profile.noteNumber(text);
    if (typeof cell === "object" && cell?.kind === "nested") profile.hasNesting = true;
    profile.add(text, origin, line);
  }

  valueOf(cell: SourceCell): Cell {
    if (cell && typeof cell === "object")
      return this.valueOf(cell.kind === "number" ? this.numberText(cell.text) : cell.text);
    return cell === undefined || cell === null || this.options.nullstr?.includes(cell.trim()) ? null : cell;
  }
}
