import { selectSql } from "../compile/conditions";
import type { RowsSql } from "../compile/rows-sql";
import { EngineError } from "../engines/engine";
import { codeTokens, unquote } from "../language/sql/tokens";
import { cached } from "../base/text/groups";
import { mapped, MappedText } from "../base/text/mapped";
import type { Queries } from "./queries";

interface Wanted {
  /** A query that gives one count. */
  readonly sql: MappedText;
  resolve(count: Promise<number> | number): void;
}

/** Below this, finding the file's size costs more than sharing saves. */
const FEWEST_SHARING = 4;
/** Each query is planned over all the columns of its batch. */
const MOST_SHARING = 25;
/** Bounds the cells that a batch holds at once, by its rows times its queries. */
const MOST_CELLS = 10_000_000;

/**
 * Every query on a file parses all of it, so one for each column would take time by the square of their number.
 * Alike queries that are asked for in one turn of the event loop share one reading of the columns that they name.
 */
export class FileCounts {
  private readonly rounds = new Map<object, Wanted[]>();

  constructor(private readonly queries: Queries) {}

  /** `sql` must depend on no column that it does not name. Those of one `family` have the same table and settings. */
  count(sql: MappedText, rows: RowsSql, family: object): Promise<number> {
    const round = cached(this.rounds, family, () => {
      setImmediate(() => {
        this.rounds.delete(family);
        void this.answer(round, rows);
      });
      return [];
    });
    return new Promise((resolve) => round.push({ sql, resolve }));
  }

  private async answer(round: readonly Wanted[], rows: RowsSql): Promise<void> {
    try {
      const size = round.length < FEWEST_SHARING ? 1 : await this.batchSize(rows);
      for (let at = 0; at < round.length; at += size) this.start(round.slice(at, at + size), rows);
    } catch (error) {
      for (const { resolve } of round) resolve(Promise.reject(error));
    }
  }

  private async batchSize(rows: RowsSql): Promise<number> {
    const [count = 0] = await this.read(selectSql(["count(*)"], rows.from, []), 1, rows);
    return Math.max(1, Math.min(MOST_SHARING, Math.floor(MOST_CELLS / count)));
  }

  private start(batch: readonly Wanted[], rows: RowsSql): void {
    const alone = async ({ sql }: Wanted): Promise<number> => (await this.read(sql, 1, rows))[0]!;
    const shared = batch.length > 1 ? this.read(sharedSql(batch, rows), batch.length, rows) : undefined;
    batch.forEach((wanted, at) => {
      // One bad column must cost one result.
      const retry = (error: unknown): Promise<number> =>
        error instanceof EngineError && error.kind === "cancelled" ? Promise.reject(error) : alone(wanted);
      wanted.resolve(shared?.then((counts) => counts[at]!, retry) ?? alone(wanted));
    });
  }

  private async read(sql: MappedText, width: number, rows: RowsSql): Promise<number[]> {
    return (await this.queries.oneRow(sql, rows, width)).rows.flat().map(Number);
  }
}

/** The queries stay as they are, and the table's name stands for the rows that were read. */
function sharedSql(batch: readonly Wanted[], { from, table, dialect }: RowsSql): MappedText {
  const words = batch.flatMap(({ sql }) => codeTokens(sql.text, dialect.name));
  const named = new Set(words.map((word) => unquote(word).toLowerCase()));
  // The first column stays, so that there is always one.
  const unused = (table?.columns.slice(1) ?? []).filter(({ name }) => !named.has(name.toLowerCase()));
  const exclusion =
    unused.length > 0 ? ` EXCLUDE (${unused.map(({ name }) => dialect.quoteName(name)).join(", ")})` : "";
  const counts = batch.map(({ sql }) => mapped`(${sql})`);
  return mapped`WITH dq_read AS MATERIALIZED (SELECT *${exclusion} FROM ${from}),
${from} AS NOT MATERIALIZED (SELECT * FROM dq_read)
SELECT ${MappedText.join(counts, ",\n")}`;
}
