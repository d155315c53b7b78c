import { UserError } from "../../base/errors";
import { LIMITS } from "../../base/limits";
import { matchName } from "../../base/text/names";
import { grouped } from "../../base/text/prose";
import type { RowBatch } from "../../engines/engine";
import type { Rule } from "../../language/model/types";
import { codeTokens, isSymbol, unquote } from "../../language/sql/tokens";
import { faultOf } from "../../run/faults";
import { type GridSlice, RowStore, type StoredPage } from "./row-store";
import type { GridColumn, GridView } from "./view-sql";

export interface GridSource {
  readonly batches: AsyncIterable<RowBatch> | Iterable<RowBatch>;
  /** Says that the source itself holds only some of the rows. */
  readonly notice?: string;
}

export interface GridPage extends StoredPage {
  readonly isLoading: boolean;
  /** Why the rows are not all there. */
  readonly problem?: string;
}

/** The failed rows behind one page. The first can be shown while the rest are still being read. */
export class Grid {
  private readonly stop = new AbortController();
  private store: RowStore | undefined;
  private reading: Promise<void> = Promise.resolve();
  private isLoading = true;
  private notice: string | undefined;
  /** Why reading ended early. */
  private failure: string | undefined;

  /** Resolves once the first rows are in. */
  open(read: (signal: AbortSignal) => Promise<GridSource>): Promise<readonly GridColumn[]> {
    return new Promise((resolve, reject) => {
      this.reading = this.fill(read, resolve)
        .catch((error: unknown) => {
          const { message } = faultOf(error, true);
          this.failure = `Not all rows could be read: ${message}`;
          reject(new UserError("no-result", message));
        })
        .finally(() => (this.isLoading = false));
    });
  }

  async page(slice: GridSlice): Promise<GridPage> {
    // Read first, so that a page is never called complete when rows came in while it was made.
    const { isLoading } = this;
    return { ...(await this.opened().page(slice)), isLoading, problem: this.failure ?? this.notice };
  }

  /** Waits for every row, and refuses when some are missing. */
  async *all(view: GridView, signal: AbortSignal): AsyncIterable<RowBatch> {
    await Promise.race([this.reading, new Promise((resolve) => signal.addEventListener("abort", resolve))]);
    signal.throwIfAborted();
    if (this.failure) throw new UserError("no-result", this.failure);
    yield* this.opened().all(view, signal);
  }

  async close(): Promise<void> {
    this.stop.abort();
    await this.reading;
    await this.store?.close();
  }

  private opened(): RowStore {
    if (!this.store) throw new UserError("not-found", "The rows have not been read yet.");
    return this.store;
  }

  private async fill(
    read: (signal: AbortSignal) => Promise<GridSource>,
    onFirstRows: (columns: readonly GridColumn[]) => void,
  ): Promise<void> {
    const [{ RowStore }, { batches, notice }] = await Promise.all([import("./row-store"), read(this.stop.signal)]);
    this.notice = notice;
    let room: number = LIMITS.gridRows;
    for await (const { columns, rows, values } of batches) {
      this.stop.signal.throwIfAborted();
      this.store ??= await RowStore.open(columns, values?.columns);
      await this.store.append(rows.slice(0, room), values?.rows);
      onFirstRows(columns.map(({ name, kind }) => ({ name, kind })));
      room -= rows.length;
      if (room < 0)
        throw new UserError("limit", `the grid holds ${grouped(LIMITS.gridRows)}. "dqrule rows" exports any number.`);
    }
    if (!this.store) throw new UserError("not-found", "There are no rows.");
  }
}

/** The column that a rule is about: its own, or else the first that its condition names. */
export function markedColumn({ column, measure }: Rule, columns: readonly GridColumn[]): string | null {
  const tokens = measure?.form === "condition" ? codeTokens(measure.sql[0]?.source.text ?? "") : [];
  const words = tokens.filter(
    ({ kind }, at) => (kind === "word" || kind === "quoted") && !isSymbol(tokens[at + 1], "("),
  );
  const names = column ? [column.text] : words.map(unquote);
  return names.flatMap((wanted) => matchName(wanted, columns, ({ name }) => name))[0]?.name ?? null;
}
