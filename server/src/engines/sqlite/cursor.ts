import type { Column } from "../../language/sql/catalog";
import type { Cell } from "../engine";
import type { QueryStep } from "../remote";
import type { Statement } from "./connection";
import { observedColumn } from "./kinds";

const BATCH_ROWS = 2_000;
const BATCH_BYTES = 1024 * 1024;

/** Reads a query's rows a batch at a time. */
export class Cursor {
  private columns: readonly Column[] | undefined;

  constructor(
    private readonly statement: Statement,
    readonly declared: readonly Column[],
    readonly sql: string,
  ) {}

  next(): QueryStep {
    const { statement } = this;
    const rows: Cell[][] = [];
    const lastByte = statement.bytesRead + BATCH_BYTES;
    let done = false;
    while (!done && rows.length < BATCH_ROWS && statement.bytesRead < lastByte) {
      if (statement.step()) rows.push(statement.row());
      else done = true;
    }
    const columns = (this.columns ??= this.declared.map((column, index) =>
      observedColumn(column, statement.classesSeen[index]!, done),
    ));
    columns.forEach(({ kind }, index) => {
      if (kind !== "boolean") return;
      for (const row of rows) if (row[index] === "0" || row[index] === "1") row[index] = String(row[index] === "1");
    });
    return { batch: { columns, rows }, done };
  }

  close(): void {
    this.statement.finalize();
  }
}
