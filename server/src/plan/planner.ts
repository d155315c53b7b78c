import { selectSql } from "../compile/conditions";
import { type Cell, EngineError, type Row, takeRows } from "../engines/engine";
import type { Column } from "../language/sql/catalog";
import { cached } from "../base/text/groups";
import { FileCounts } from "./file-counts";
import type { Queries } from "./queries";
import { planScans, type Scan, scanAlone, type ScanRequest } from "./scans";

export interface Aggregated {
  readonly cell: Cell;
  readonly column: Column;
}

interface Waiter {
  resolve(values: readonly Aggregated[]): void;
  reject(error: unknown): void;
}

/** Gathers the aggregates that are asked for in one turn of the event loop, and answers them in shared scans. */
export class Planner {
  private readonly answers = new Map<string, Promise<readonly Aggregated[]>>();
  private readonly waiters = new Map<ScanRequest, Waiter>();
  private round: ScanRequest[] = [];

  readonly fileCounts: FileCounts;

  constructor(private readonly queries: Queries) {
    this.fileCounts = new FileCounts(queries);
  }

  ask(request: ScanRequest): Promise<readonly Aggregated[]> {
    const key = scanAlone(request).sql.text + JSON.stringify(request.rows.scope.settings ?? []);
    return cached(this.answers, key, () => {
      if (this.round.push(request) === 1) setImmediate(() => void this.answer(this.round.splice(0), true));
      return new Promise((resolve, reject) => this.waiters.set(request, { resolve, reject }));
    });
  }

  private async answer(requests: readonly ScanRequest[], isFirstTry = false): Promise<void> {
    try {
      await Promise.all(
        planScans(requests).map((scan) => this.run(scan).catch((error) => this.recover(scan, error, isFirstTry))),
      );
    } catch (error) {
      this.fail(requests, error);
    }
  }

  private async run({ sql, width, places, grouping }: Scan): Promise<void> {
    const { rows: scope } = [...places.keys()][0]!;
    const { columns, rows } = await (grouping
      ? takeRows(this.queries.stream(sql, scope))
      : this.queries.oneRow(sql, scope, width));
    const byDate = new Map<string | undefined, Row>(rows.map((row) => [grouping?.dates[Number(row[0])], row]));
    const hasEmptyDays = grouping && rows.length < grouping.dates.length;
    const ofNoRows = hasEmptyDays ? await this.queries.oneRow(grouping.ofNoRows, scope, width) : undefined;
    for (const [request, indexes] of places) {
      const row = byDate.get(grouping && request.rows.date);
      const source = row ? { columns, rows: [row] } : ofNoRows!;
      this.take(request)?.resolve(indexes.map((at) => ({ cell: source.rows[0]![at]!, column: source.columns[at]! })));
    }
  }

  /** Splits a scan that failed, so that one bad rule costs one result. */
  private async recover(scan: Scan, error: unknown, isFirstTry: boolean): Promise<void> {
    const requests = [...scan.places.keys()];
    const kind = error instanceof EngineError ? error.kind : "sql";
    if (requests.length === 1 || (kind !== "sql" && kind !== "refused" && kind !== "timeout")) {
      return this.fail(requests, error);
    }
    if (kind === "timeout") {
      if (isFirstTry && (await this.isTooSlowToCount(requests[0]!))) return this.fail(requests, error);
      const suspects = requests.filter((request) => !isBareCount(request));
      if (suspects.length === 1) {
        this.fail(suspects, error);
        return this.answer(requests.filter(isBareCount));
      }
    }
    // SQL that is wrong in itself is found with no scan at all.
    const invalid = new Set(isFirstTry && kind !== "timeout" ? await this.findInvalid(requests) : []);
    const parts =
      invalid.size > 0
        ? [requests.filter((request) => !invalid.has(request)), ...[...invalid].map((request) => [request])]
        : halves(requests);
    await Promise.all(parts.map((part) => this.answer(part)));
  }

  private async findInvalid(requests: readonly ScanRequest[]): Promise<ScanRequest[]> {
    try {
      for (const { sql } of planScans(requests)) await this.queries.describe(sql, requests[0]!.rows);
      return [];
    } catch (error) {
      if (!(error instanceof EngineError) || (error.kind !== "sql" && error.kind !== "refused")) return [];
      if (requests.length === 1) return [...requests];
      const [first, second] = halves(requests);
      return [...(await this.findInvalid(first)), ...(await this.findInvalid(second))];
    }
  }

  /** When even a bare count runs out of time, trying each rule would only run out of it many times over. */
  private isTooSlowToCount({ rows }: ScanRequest): Promise<boolean> {
    const count = selectSql(["count(*)"], rows.from, [rows.datasetFilter, rows.partitionFilter]);
    return this.queries.oneRow(count, rows).then(
      () => false,
      () => true,
    );
  }

  private fail(requests: readonly ScanRequest[], error: unknown): void {
    for (const request of requests) this.take(request)?.reject(error);
  }

  private take(request: ScanRequest): Waiter | undefined {
    const waiter = this.waiters.get(request);
    this.waiters.delete(request);
    return waiter;
  }
}

function isBareCount({ aggregates, rows }: ScanRequest): boolean {
  return !rows.ruleFilter && aggregates.every(({ text }) => text === "count(*)");
}

/** Keeps one rule's dates together for as long as there is more than one rule. */
function halves(requests: readonly ScanRequest[]): [ScanRequest[], ScanRequest[]] {
  const keyOf = ({ aggregates, rows }: ScanRequest): string => aggregates.at(-1)!.text + (rows.ruleFilter?.text ?? "");
  const keys = [...new Set(requests.map(keyOf))];
  const early = new Set(keys.slice(0, keys.length >> 1));
  const isEarly = (request: ScanRequest, index: number): boolean =>
    keys.length > 1 ? early.has(keyOf(request)) : index < requests.length >> 1;
  return [requests.filter(isEarly), requests.filter((request, index) => !isEarly(request, index))];
}
