import { countWhere, selectSql } from "../compile/conditions";
import { about, type RowsSql } from "../compile/rows-sql";
import type { Operand } from "../dialects/dialect";
import { EngineError, takeRows } from "../engines/engine";
import type { Reading } from "../measures/kind";
import { TIME_FORMS } from "../measures/newest";
import { QueryError } from "../plan/queries";
import { isTemporal } from "../language/sql/catalog";
import { codeTokens, unquote } from "../language/sql/tokens";
import { mapped, MappedText } from "../base/text/mapped";
import { addDays, type DataDate, FIRST_DATE } from "../base/time/dates";

/** A value that reads as no time would belong to no day, and so would never be checked. */
export async function checkPartition({ rows, queries }: Reading): Promise<void> {
  const { partition } = rows.dataset;
  const column = rows.partitionColumn;
  if (partition?.kind !== "column" || !column) return;
  const { text, location } = partition.column;
  const unreadable = about(partition.column, () => rows.dialect.inNoDay(column));
  if (unreadable === undefined) return;
  const conditions = [rows.datasetFilter, MappedText.standingFor(unreadable, location)];
  const query = selectSql([column.sql], rows.from, conditions);
  const [found] = (await takeRows(queries.stream(mapped`${query}\nLIMIT 1`, rows))).rows;
  if (!found) return;
  if (rows.table?.oddCellTest) {
    // Asked for the value of an odd cell, the engine fails with its line.
    const value = MappedText.standingFor(mapped`max(${column.sql})`.text, location);
    await takeRows(queries.stream(selectSql([value], rows.from, conditions), rows)).catch((error: unknown) => {
      if (!(error instanceof EngineError && error.details.isOnlyUnordered)) throw error;
    });
  }
  const advice = `${TIME_FORMS} For another form, write a condition: ${text} = '$[yyyymmdd]'.`;
  const say = (value: string): string =>
    `The partition column "${text}" holds ${value}, which is not a time. ${advice}`;
  const withCells = say(JSON.stringify(found[0]?.slice(0, 100)));
  throw new QueryError(new EngineError("source", say("a value"), { withCells }), location);
}

/** Whether any row of a dataset with a partition column belongs to a day before the reading's. */
export async function hasRowsBefore({ rows, queries }: Reading): Promise<boolean> {
  if (!rows.partitionColumn) return false;
  const earlier = rows.during(rows.partitionColumn, FIRST_DATE, addDays(rows.date, -1));
  const query = mapped`${selectSql(["1 AS one"], rows.from, [rows.datasetFilter, earlier])}\nLIMIT 1`;
  return (await takeRows(queries.stream(query, rows))).rows.length > 0;
}

/** The rows that a NULL keeps out of every day, and given `lastDay`, those that a partition column dates after it. */
export async function countUnplaced(
  { rows, planner }: Reading,
  lastDay: DataDate | undefined,
): Promise<{ undated: number; later: number }> {
  const isUndated = undatedCondition(rows);
  if (!isUndated) return { undated: 0, later: 0 };
  const { partitionColumn: column, dialect } = rows;
  const conditions = [isUndated, ...(column && lastDay ? [isAfter(column, lastDay, rows)] : [])];
  const whole = rows.acrossDates();
  const aggregates = conditions.map((condition) => countWhere(condition, dialect));
  const alone = whole.select(aggregates, mapped`(${MappedText.join(conditions, " OR ")})`);
  const counts = await planner.ask({ rows: whole, aggregates, alone });
  const [undated = 0, later = 0] = counts.map(({ cell }) => Number(cell));
  return { undated, later };
}

function isAfter(column: Operand, day: DataDate, rows: RowsSql): MappedText {
  // This bound lets an engine prune partitions. It is a day early, since it knows no zone.
  const bound = isTemporal(column.kind) ? `${column.sql} >= ${rows.dialect.dateLiteral(addDays(day, -1))} AND ` : "";
  return mapped`${bound}NOT (${rows.during(column, FIRST_DATE, day)})`;
}

function undatedCondition({ partitionColumn, partitionFilter, table, dialect }: RowsSql): MappedText | undefined {
  if (partitionColumn) return mapped`${partitionColumn.sql} IS NULL`;
  if (!partitionFilter || !table) return undefined;
  const names = codeTokens(partitionFilter.text, dialect.name)
    .filter(({ kind }) => kind === "word" || kind === "quoted")
    .map((token) => unquote(token).toLowerCase());
  const columns = table.columns.filter(({ name }) => names.includes(name.toLowerCase()));
  if (columns.length === 0) return undefined;
  // The test of the columns lets an engine prune partitions. The condition may still give a NULL a day of its own.
  const hasNull = columns.map(({ name }) => `${dialect.quoteName(name)} IS NULL`).join(" OR ");
  return mapped`(${hasNull}) AND ${partitionFilter} IS NULL`;
}
