import { Database } from "../engines/duckdb/database";
import { toEngineError } from "../engines/duckdb/errors";
import type { Session } from "../engines/duckdb/session";
import type { Cell, Row, RowBatch } from "../engines/engine";
import { Breaks, type Suspect } from "./breaks";
import { type Canonical, canonicalFor } from "./canonical";
import type { BreakBatch, Comparison, ComparisonPlan, Side } from "./plan";

const MEMORY_LIMIT = "384MB";
// Each thread needs memory of its own that cannot spill.
const THREADS = "2";
const TABLES = ["own", "other"] as const;

// Only grouping, joining and sorting are used, because those spill to disk. An aggregate over text does not.
const SET_UP = `
  CREATE TABLE own (key VARCHAR, cells VARCHAR, written VARCHAR);
  CREATE TABLE other (key VARCHAR, cells VARCHAR, written VARCHAR);
  CREATE VIEW sides AS SELECT 0 AS side, * FROM own UNION ALL SELECT 1, * FROM other`;

// A key is clear when it has one row on each side, with the same cells. A NULL in its JSON is looked at more closely.
const FIND_SUSPECTS = `
  CREATE TABLE keys AS SELECT key, count(*) = 2 AND sum(side) = 1 AS is_pair FROM sides GROUP BY key;
  CREATE TABLE suspects AS SELECT key FROM keys WHERE NOT is_pair OR contains(key, 'null');
  INSERT INTO suspects SELECT key FROM own ANTI JOIN other USING (key, cells)`;

// A key's rows come together, and keys that start with a number in its order.
const SUSPECTS_ROWS = `
  SELECT key, side, cells, written FROM sides SEMI JOIN suspects USING (key)
  ORDER BY TRY_CAST(split_part(key, '"', 2) AS DOUBLE), key`;

/** Compares in a private DuckDB in this process. A row is stored as JSON text: its key, and its other cells. */
export class LocalComparison implements Comparison {
  private readonly writers: readonly (readonly Canonical[])[];
  private reading: { readonly batches: AsyncIterator<RowBatch>; readonly breaks: Breaks } | undefined;
  /** The next batch may hold more rows of this key. */
  private last: Suspect | undefined;

  private constructor(
    private readonly plan: ComparisonPlan,
    private readonly session: Session,
  ) {
    const pairs = [...plan.keys, ...plan.columns];
    this.writers = ([0, 1] as const).map((side) => pairs.map((pair) => canonicalFor(pair, side)));
  }

  static open(plan: ComparisonPlan, signal?: AbortSignal): Promise<Comparison> {
    return shown(async () => {
      const settings = [
        { name: "threads", value: THREADS },
        { name: "preserve_insertion_order", value: "false" },
      ];
      const database = await Database.open({ memoryLimit: MEMORY_LIMIT, settings });
      const session = await database.connect(signal).finally(() => database.close());
      await session.run(SET_UP);
      return new LocalComparison(plan, session);
    });
  }

  add(side: Side, rows: readonly Row[]): Promise<void> {
    return shown(() => this.session.appendText(TABLES[side], [rows.map((row) => this.pack(row, side))]));
  }

  read(wantsRows: boolean): Promise<BreakBatch> {
    return shown(async () => {
      const { batches, breaks } = (this.reading ??= await this.findSuspects());
      const rows: Row[] = [];
      const examineLast = (): void => this.last && breaks.examine(this.last, wantsRows ? rows : undefined);
      const step = await batches.next();
      if (step.done) {
        examineLast();
        return { rows, tally: breaks.tally };
      }
      for (const [key, side, cells, written] of step.value.rows) {
        if (this.last?.key !== key) {
          examineLast();
          this.last = { key: key!, counts: [0, 0], cells: [], written: [] };
        }
        const at = Number(side) as Side;
        this.last!.counts[at]++;
        this.last!.cells[at] = cells!;
        this.last!.written[at] = written;
      }
      return { rows };
    });
  }

  close(): Promise<void> {
    return this.session.close();
  }

  private pack(row: Row, side: Side): Row {
    const writers = this.writers[side]!;
    const keyLength = this.plan.keys.length;
    const [key, cells]: [Cell[], Cell[]] = [[], []];
    let isAsWritten = true;
    for (let index = 0; index < row.length; index++) {
      const cell = row[index]!;
      const canonical = cell === null ? null : writers[index]!(cell);
      isAsWritten &&= canonical === cell;
      (index < keyLength ? key : cells).push(canonical);
    }
    return [JSON.stringify(key), JSON.stringify(cells), isAsWritten ? null : JSON.stringify(row)];
  }

  private async findSuspects(): Promise<NonNullable<LocalComparison["reading"]>> {
    await this.session.run(FIND_SUSPECTS);
    const [[keys]] = (await this.session.rows("SELECT count(*) FROM keys")) as [[string]];
    return { batches: this.session.stream(SUSPECTS_ROWS), breaks: new Breaks(this.plan, Number(keys)) };
  }
}

async function shown<Result>(work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    throw toEngineError(error);
  }
}
