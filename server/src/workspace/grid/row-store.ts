import pLimit from "p-limit";
import type { Row, RowBatch } from "../../engines/engine";
import { Database, type ScratchSession } from "../../engines/scratch";
import { type GridColumn, type GridView, SHOWN, viewSql } from "./view-sql";

export interface GridSlice {
  readonly view: GridView;
  readonly offset: number;
  readonly limit: number;
}

export interface StoredPage {
  readonly rows: readonly Row[];
  /** The rows that pass the filters, and all that have been read. */
  readonly matching: number;
  readonly total: number;
}

/** One grid's rows, in a private DuckDB that spills to disk, so that memory does not grow with them. */
export class RowStore {
  private readonly inTurn = pLimit(1);
  private total = 0;
  private shown: { readonly sql: string; readonly count: number } | undefined;

  private constructor(
    private readonly database: Database,
    private readonly session: ScratchSession,
    private readonly columns: readonly GridColumn[],
    private readonly valued: ReadonlyMap<number, GridColumn>,
  ) {}

  /** `values` is for a file's rows as written. A column whose values are of another kind than its text keeps both. */
  static async open(columns: readonly GridColumn[], values: readonly GridColumn[] = []): Promise<RowStore> {
    const valued = new Map([...values.entries()].filter(([index, { kind }]) => kind !== columns[index]?.kind));
    const names = [...columns.map((_, index) => `c${index}`), ...[...valued.keys()].map((index) => `v${index}`)];
    const database = await Database.open({ memoryLimit: "512MB" });
    const session = await database.connect();
    await session.run(`CREATE TABLE failed (${names.map((name) => `${name} VARCHAR`).join(", ")})`);
    return new RowStore(database, session, columns, valued);
  }

  append(rows: readonly Row[], values?: readonly Row[]): Promise<void> {
    const valued = [...this.valued.keys()];
    const stored = values
      ? rows.map((row, at) => [...row, ...valued.map((index) => values[at]?.[index] ?? null)])
      : rows;
    return this.inTurn(async () => {
      await this.session.appendText("failed", [stored]);
      this.total += rows.length;
      this.shown = undefined;
    });
  }

  page({ view, offset, limit }: GridSlice): Promise<StoredPage> {
    return this.inTurn(async () => {
      const isPlain = !view.sort && view.filters.length === 0;
      const matching = isPlain ? this.total : await this.arrange(view);
      const slice = `rowid >= ${offset} AND rowid < ${offset + limit}`;
      const rows = await this.session.rows(
        `SELECT ${SHOWN} FROM ${isPlain ? "failed" : "shown"} WHERE ${slice} ORDER BY rowid`,
      );
      return { rows, matching, total: this.total };
    });
  }

  /** On a connection of its own, so that pages still turn during an export. */
  async *all(view: GridView, signal: AbortSignal): AsyncGenerator<RowBatch> {
    const session = await this.database.connect(signal);
    const columns = this.columns.map((column) => ({ ...column, type: "" }));
    try {
      for await (const { rows } of session.stream(viewSql(view, this.columns, this.valued))) yield { columns, rows };
    } finally {
      await session.close();
    }
  }

  async close(): Promise<void> {
    await this.session.close();
    this.database.close();
  }

  /** Sorts and filters once for a view, so that every page of it is a look-up. */
  private async arrange(view: GridView): Promise<number> {
    const sql = viewSql(view, this.columns, this.valued);
    if (this.shown?.sql !== sql) {
      this.shown = undefined;
      await this.session.run(`DROP TABLE IF EXISTS shown; CREATE TABLE shown AS ${sql}`);
      this.shown = { sql, count: Number((await this.session.rows("SELECT count(*) FROM shown"))[0]![0]) };
    }
    return this.shown.count;
  }
}
