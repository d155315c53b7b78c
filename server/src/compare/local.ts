import type { Cell, Row, RowBatch } from "../engines/engine";
import { Database, type ScratchSession, toEngineError } from "../engines/scratch";
import { Breaks } from "./breaks";
import { type Canonical, canonicalFor } from "./canonical";
import type { BreakBatch, Comparison, ComparisonPlan, Side } from "./plan";

const MEMORY_LIMIT = "384MB";
// Each thread needs memory of its own that cannot spill.
const THREADS = "2";
const TABLES = ["own", "other"] as const;
/** Each insert is a transaction, so rows are gathered up to this many characters first. */
const INSERT_LENGTH = 2_000_000;

const SET_UP = `
  CREATE TABLE own (key VARCHAR, cells VARCHAR, written VARCHAR);
  CREATE TABLE other (key VARCHAR, cells VARCHAR, written VARCHAR)`;

// A key is clear when it has one row on each side, with the same cells, and no NULL in its JSON.
// Only counting, joining and sorting are used, because those spill to disk. An aggregate over text does not.
const FIND_SUSPECTS = `
  CREATE TABLE keys AS
    SELECT key, count(*) - count(in_other) AS own_rows, count(in_other) AS other_rows
    FROM (SELECT key, NULL AS in_other FROM own UNION ALL SELECT key, true FROM other) GROUP BY key;
  CREATE TABLE unequal AS SELECT key FROM own ANTI JOIN other USING (key, cells);
  CREATE TABLE suspects AS FROM keys WHERE own_rows <> 1 OR other_rows <> 1 OR contains(key, 'null');
  INSERT INTO suspects FROM keys SEMI JOIN unequal USING (key)
    WHERE own_rows = 1 AND other_rows = 1 AND NOT contains(key, 'null')`;

// One row for each key, so that no count depends on the order. Keys that start with a number go by its value.
const READ_SUSPECTS = `
  SELECT suspects.key, own_rows, other_rows, own.cells, other.cells, own.written, other.written
  FROM suspects
  LEFT JOIN own ON own.key = CASE WHEN own_rows = 1 THEN suspects.key END
  LEFT JOIN other ON other.key = CASE WHEN other_rows = 1 THEN suspects.key END
  ORDER BY TRY_CAST(split_part(suspects.key, '"', 2) AS DOUBLE), suspects.key`;

/** Compares in a private DuckDB in this process. */
export function openComparison(plan: ComparisonPlan, signal?: AbortSignal): Promise<Comparison> {
  return withEngineErrors(async () => {
    const settings = [{ name: "threads", value: THREADS }];
    const database = await Database.open({ memoryLimit: MEMORY_LIMIT, settings });
    const session = await database.connect(signal).finally(() => database.close());
    await session.run(SET_UP);
    return new LocalComparison(plan, session);
  });
}

/** A row is stored as JSON text: its key, and its other cells. */
class LocalComparison implements Comparison {
  private readonly writers: readonly [Canonical[], Canonical[]];
  private suspects: { readonly batches: AsyncIterator<RowBatch>; readonly breaks: Breaks } | undefined;
  private readonly waiting: readonly [Row[], Row[]] = [[], []];
  private waitingLength = 0;

  constructor(
    private readonly plan: ComparisonPlan,
    private readonly session: ScratchSession,
  ) {
    const pairs = [...plan.keys, ...plan.columns];
    this.writers = [pairs.map((pair) => canonicalFor(pair, 0)), pairs.map((pair) => canonicalFor(pair, 1))];
  }

  async add(side: Side, rows: readonly Row[]): Promise<void> {
    for (const row of rows) {
      const packed = this.pack(row, side);
      this.waiting[side].push(packed);
      this.waitingLength += packed[0].length + packed[1].length;
    }
    if (this.waitingLength >= INSERT_LENGTH) await withEngineErrors(() => this.insert());
  }

  read(wantsRows: boolean): Promise<BreakBatch> {
    return withEngineErrors(async () => {
      const { batches, breaks } = (this.suspects ??= await this.findSuspects());
      const rows: Row[] = [];
      const step = await batches.next();
      if (step.done) return { rows, tally: breaks.tally };
      for (const [key, ownRows, otherRows, ...stored] of step.value.rows) {
        const counts = [Number(ownRows), Number(otherRows)] as const;
        const suspect = { key: key!, counts, cells: stored.slice(0, 2), written: stored.slice(2) };
        breaks.examine(suspect, wantsRows ? rows : undefined);
      }
      return { rows };
    });
  }

  close(): Promise<void> {
    return this.session.close();
  }

  private pack(row: Row, side: Side): [key: string, cells: string, written: Cell] {
    const writers = this.writers[side];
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

  private async insert(): Promise<void> {
    this.waitingLength = 0;
    for (const side of [0, 1] as const) await this.session.appendText(TABLES[side], [this.waiting[side].splice(0)]);
  }

  private async findSuspects(): Promise<NonNullable<LocalComparison["suspects"]>> {
    await this.insert();
    await this.session.run(FIND_SUSPECTS);
    const [[keys]] = (await this.session.rows("SELECT count(*) FROM keys")) as [[string]];
    return { batches: this.session.stream(READ_SUSPECTS), breaks: new Breaks(this.plan, Number(keys)) };
  }
}

async function withEngineErrors<Result>(work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    throw toEngineError(error);
  }
}
