import { mkdirSync, readFileSync, rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import type { RowBatch } from "../engines/engine";
import { LIMITS } from "../base/limits";
import { UserError } from "../base/text/location";
import { type DataDate, DAY_MS } from "../base/time/dates";
import { hideFromGit, namesIn, prepareFolder, writeWhole } from "./folder";
import { FORMAT, parseStored, UnreadableFile, type SeriesId } from "./format";

const ROWS = "rows";
const FILE_NAME = /^([\da-f]{16}-[\da-f]{16})\.(\d{4}-\d\d-\d\d)\.json(\.\w+\.tmp)?$/;
const OWNER_ONLY = 0o600;

export interface KeptRows extends RowBatch {
  /** More rows failed than the cap lets be kept. */
  readonly isCut: boolean;
}

function pathOf(folder: string, { scope, series }: SeriesId, date: DataDate): string {
  return join(folder, ROWS, `${scope}-${series}.${date}.json`);
}

/** Replaces what was kept for the date. With no rows, nothing is left. */
export async function keepRows(
  folder: string,
  id: SeriesId,
  date: DataDate,
  kept: KeptRows | undefined,
  nowMs: number,
): Promise<void> {
  const path = pathOf(folder, id, date);
  if (!kept) return rmSync(path, { force: true });
  prepareFolder(folder);
  mkdirSync(join(folder, ROWS), { recursive: true });
  // These are rows of data, so git ignores them even where it is left to see the rest of history.
  hideFromGit(join(folder, ROWS));
  await writeWhole(path, JSON.stringify({ format: FORMAT, ...kept }), OWNER_ONLY);
  utimesSync(path, new Date(nowMs), new Date(nowMs));
}

/** Newest first. */
export function keptDates(folder: string, { scope, series }: SeriesId): DataDate[] {
  const dates = namesIn(join(folder, ROWS)).flatMap((name) => {
    const [, id, date, draft] = FILE_NAME.exec(name) ?? [];
    return id === `${scope}-${series}` && !draft ? date! : [];
  });
  return dates.sort().reverse();
}

export function keptRows(folder: string, id: SeriesId, date: DataDate): KeptRows | undefined {
  const path = pathOf(folder, id, date);
  if (!statSync(path, { throwIfNoEntry: false })) return undefined;
  try {
    const { columns, rows, isCut } = parseStored<KeptRows>(readFileSync(path, "utf8"));
    if (!Array.isArray(columns) || !Array.isArray(rows)) throw new UnreadableFile("is damaged");
    return { columns, rows, isCut };
  } catch (error) {
    throw error instanceof UnreadableFile ? new UserError(`The file of saved rows ${path} ${error.message}.`) : error;
  }
}

/** Those of rules that have since been changed or deleted go too. */
export function removeOldRows(folder: string, nowMs: number): void {
  for (const name of namesIn(join(folder, ROWS)).filter((found) => FILE_NAME.test(found))) {
    const path = join(folder, ROWS, name);
    const savedMs = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? nowMs;
    if (savedMs < nowMs - LIMITS.savedRowsDays * DAY_MS) rmSync(path, { force: true });
  }
}
