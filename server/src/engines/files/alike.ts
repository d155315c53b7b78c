import { groupBy } from "../../base/text/groups";
import { counted, someOf } from "../../base/text/prose";
import { EngineError } from "../engine";
import type { DataFile } from "./locate";
import { advice, adviceDetails } from "./place";

const MOST_NAMED = 3;

export interface Heading {
  readonly label: string;
  readonly names: readonly string[];
}

/** Among files that have rows, one with nothing in it is a delivery that failed. */
export function refuseBlank(blank: readonly DataFile[]): void {
  if (blank.length === 0) return;
  const labels = someOf(
    blank.map(({ label }) => label),
    MOST_NAMED,
  );
  const verb = blank.length === 1 ? "is" : "are";
  throw new EngineError("source", `${labels} ${verb} empty, unlike the other files that the glob matches.`);
}

/** A column that one file lacks would be NULL in its rows, which most rules pass over. */
export function refuseUnlike(headings: readonly Heading[], namesMayBeCells = false): void {
  // An empty JSON array names no columns, and has no rows to lack them.
  const named = headings.filter(({ names }) => names.length > 0);
  const groups = [...groupBy(named, ({ names }) => JSON.stringify(keysOf(names).sort())).values()];
  const [[usual, ...likeUsual] = [], [odd] = []] = groups.sort(
    (a, b) => b.length - a.length || (b[0]?.names.length ?? 0) - (a[0]?.names.length ?? 0),
  );
  if (!usual || !odd) return;
  const others = likeUsual.length > 0 ? `${usual.label} and ${counted(likeUsual.length, "more file")}` : usual.label;
  const rest = named.length - likeUsual.length - 2;
  const more = rest > 0 ? ` ${counted(rest, "other file differs", "other files differ")} too.` : "";
  const choices = ["union_by_name=true"];
  const difference = namesMayBeCells ? "its first line names other columns" : differenceOf(odd, usual);
  const message = `${odd.label} differs from ${others}: ${difference}.${more} Is that meant?`;
  throw new EngineError("source", message + advice(choices), adviceDetails(choices));
}

function differenceOf(odd: Heading, usual: Heading): string {
  const [lacking, added] = [without(usual.names, odd.names), without(odd.names, usual.names)];
  const columns = (names: readonly string[]): string =>
    `the ${names.length === 1 ? "column" : "columns"} ${someOf(names, MOST_NAMED)}`;
  const faults = [lacking.length > 0 && `lacks ${columns(lacking)}`, added.length > 0 && `adds ${columns(added)}`];
  return `it ${faults.filter(Boolean).join(", and ")}`;
}

function keysOf(names: readonly string[]): string[] {
  return names.map((name) => name.toLowerCase());
}

function without(names: readonly string[], others: readonly string[]): string[] {
  const keys = new Set(keysOf(others));
  return names.filter((name) => !keys.has(name.toLowerCase()));
}
