import { allOf, selectSql } from "../compile/conditions";
import type { RowsSql } from "../compile/rows-sql";
import { groupBy } from "../base/text/groups";
import { mapped, MappedText } from "../base/text/mapped";
import { addDays, type DataDate } from "../base/time/dates";
import { narrowAggregates } from "./aggregates";

/** Aggregates that a measure wants over its rows. */
export interface ScanRequest {
  readonly rows: RowsSql;
  readonly aggregates: readonly MappedText[];
  /** A cheaper query for when there is no scan to share. */
  readonly alone?: MappedText;
}

export interface Scan {
  readonly sql: MappedText;
  /** How many columns the result has. */
  readonly width: number;
  /** Each request, with the places of its values in a row of the result. */
  readonly places: ReadonlyMap<ScanRequest, readonly number[]>;
  /** The result has a row for each of these dates that has rows, which starts with the date's index. */
  readonly grouping?: { readonly dates: readonly DataDate[]; readonly ofNoRows: MappedText };
}

interface Fusable {
  readonly request: ScanRequest;
  readonly columns: readonly MappedText[];
}

// Engines limit how deep and long one expression may be.
const DATES_PER_SCAN = 200;

/** The fewest queries that answer these requests. */
export function planScans(requests: readonly ScanRequest[]): Scan[] {
  const scans: Scan[] = [];
  const fusable: Fusable[] = [];
  for (const request of requests) {
    const columns = narrow(request, request.rows.ruleFilter);
    if (columns) fusable.push({ request, columns });
    else scans.push(scanAlone(request));
  }
  for (const sameRows of groupBy(fusable, ({ request }) => scopeKey(request.rows)).values()) {
    const oneDate: Fusable[] = [];
    const manyDates: Fusable[] = [];
    for (const equals of groupBy(sameRows, ({ columns }) => columns.map(({ text }) => text).join()).values()) {
      const list = new Set(equals.map(partitionKey)).size > 1 ? manyDates : oneDate;
      for (const equal of equals) list.push(equal);
    }
    for (const sameDate of groupBy(oneDate, partitionKey).values()) scans.push(...fuse(sameDate, plainScan));
    const byDate = [...groupBy(manyDates, partitionKey).values()];
    for (let at = 0; at < byDate.length; at += DATES_PER_SCAN) {
      scans.push(...scanDates(byDate.slice(at, at + DATES_PER_SCAN).flat()));
    }
  }
  return scans;
}

export function scanAlone(request: ScanRequest): Scan {
  const { rows, aggregates, alone } = request;
  const places = new Map([[request, aggregates.map((_, index) => index)]]);
  return { sql: alone ?? rows.select(aggregates), width: aggregates.length, places };
}

function narrow({ aggregates, rows }: ScanRequest, filter: MappedText | undefined): MappedText[] | undefined {
  const columns = aggregates.map((aggregate) => narrowAggregates(aggregate, filter, rows.dialect));
  return columns.every((column) => column !== undefined) ? columns : undefined;
}

function scopeKey({ from, datasetFilter, partitionFilter, scope }: RowsSql): string {
  return JSON.stringify([from, datasetFilter?.text, partitionFilter !== undefined, scope.settings ?? []]);
}

function partitionKey({ request }: Fusable): string {
  return request.rows.partitionFilter?.text ?? "";
}

type Writer = (columns: MappedText[], places: Scan["places"]) => Scan;

/** Computes equal aggregates once, and starts another query at the engine's limit on columns. */
function fuse(members: readonly Fusable[], write: Writer): Scan[] {
  const scans: Scan[] = [];
  let columns: MappedText[] = [];
  let known = new Map<string, number>();
  let places = new Map<ScanRequest, number[]>();
  const finish = (): void => {
    if (places.size > 0) scans.push(places.size === 1 ? scanAlone([...places.keys()][0]!) : write(columns, places));
    [columns, known, places] = [[], new Map(), new Map()];
  };
  for (const { request, columns: wanted } of members) {
    if (columns.length + wanted.length >= request.rows.dialect.maxColumns) finish();
    for (const column of wanted) if (!known.has(column.text)) known.set(column.text, columns.push(column) - 1);
    places.set(
      request,
      wanted.map(({ text }) => known.get(text)!),
    );
  }
  finish();
  return scans;
}

function plainScan(columns: MappedText[], places: Scan["places"]): Scan {
  const all = [...places.keys()].map(({ rows }) => rows);
  const { from, datasetFilter } = all[0]!;
  const partitions = [...new Map(all.map(({ partitionFilter }) => [partitionFilter?.text, partitionFilter])).values()];
  const partition =
    partitions.length > 1 ? mapped`(${MappedText.join(partitions as MappedText[], " OR ")})` : partitions[0];
  return { sql: selectSql(columns, from, [datasetFilter, partition]), width: columns.length, places };
}

function scanDates(members: readonly Fusable[]): Scan[] {
  if (members[0]!.request.rows.partitionColumn) return fuse(members, groupedScan);
  // A row may meet the predicates of several dates, so each date gets aggregates of its own.
  const narrowed = members.map(({ request }) => {
    const { partitionFilter, ruleFilter } = request.rows;
    return { request, columns: narrow(request, allOf([partitionFilter, ruleFilter])) };
  });
  const unfit = narrowed.filter(({ columns }) => !columns).map(({ request }) => scanAlone(request));
  return [
    ...fuse(
      narrowed.filter((member): member is Fusable & typeof member => Boolean(member.columns)),
      plainScan,
    ),
    ...unfit,
  ];
}

function groupedScan(columns: MappedText[], places: Scan["places"]): Scan {
  const requests = [...places.keys()];
  const { rows } = requests[0]!;
  const dates = [...new Set(requests.map((request) => request.rows.date))].sort();
  if (dates.length === 1) return plainScan(columns, places);
  const during = (first: number, last: number): string =>
    rows.during(rows.partitionColumn!, dates[first]!, dates[last]!);
  // A binary search with the very condition that selects one day, so that the two cannot disagree.
  const indexOf = (first: number, last: number): string => {
    if (first === last) return String(first);
    const middle = (first + last) >> 1;
    return `CASE WHEN ${during(first, middle)} THEN ${indexOf(first, middle)} ELSE ${indexOf(middle + 1, last)} END`;
  };
  const starts = dates.flatMap((date, index) => (dates[index - 1] === addDays(date, -1) ? [] : index));
  const runs = starts.map((start, index) => during(start, (starts[index + 1] ?? dates.length) - 1));
  const select = selectSql([indexOf(0, dates.length - 1), ...columns], rows.from, [
    rows.datasetFilter,
    `(${runs.join(" OR ")})`,
  ]);
  return {
    sql: mapped`${select}\nGROUP BY 1`,
    width: columns.length + 1,
    places: new Map([...places].map(([request, indexes]) => [request, indexes.map((index) => index + 1)])),
    grouping: { dates, ofNoRows: selectSql(["0", ...columns], rows.from, ["1 = 0"]) },
  };
}
