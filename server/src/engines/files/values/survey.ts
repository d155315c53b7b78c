import type { Cell } from "../../engine";
import type { ReaderOptions } from "../options";
import { dateForms } from "./dates";
import type { Form } from "./form";
import { numberForms } from "./numbers";
import { ColumnProfile } from "./profile";
import { LIMITS } from "../../../limits";
import { grouped } from "../../../text/prose";
import { EngineError } from "../../engine";

/** The columns of a dataset, united by name over all its files, with what their values have shown. */
export class Survey {
  readonly columns: ColumnProfile[] = [];
  rows = 0;
  /** Some file is separated by semicolons, as is usual where the comma is the decimal mark. */
  hasSemicolons = false;
  private readonly indexes = new Map<string, number>();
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

  declaredType(name: string): string | undefined {
    return [...(this.options.types ?? [])].find(([column]) => column.toLowerCase() === name.toLowerCase())?.[1];
  }

  valueOf(cell: Cell | undefined): Cell {
    return cell === undefined || cell === null || this.options.nullstr?.includes(cell.trim()) ? null : cell;
  }
}
