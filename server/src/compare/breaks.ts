import { counted } from "../base/text/prose";
import type { Cell, Row } from "../engines/engine";
import { holdsNumbers } from "./canonical";
import { isWithin } from "./numbers";
import type { BreakCounts, BreakKind, ComparisonPlan } from "./plan";

/** A key that may break, with how many rows each side has for it. A side with just one also has that row's JSON. */
interface Suspect {
  readonly key: string;
  readonly counts: readonly [number, number];
  readonly cells: Row;
  /** The whole row as its source wrote it, where that differs. */
  readonly written: Row;
}

/** Decides how each suspect breaks. The counts and the rows both come from here, so they cannot disagree. */
export class Breaks {
  readonly tally: BreakCounts;
  private readonly tolerances: readonly (string | undefined)[];

  constructor(
    private readonly plan: ComparisonPlan,
    keys: number,
  ) {
    const breaks = { nullKey: 0, repeated: 0, onlyOwn: 0, onlyOther: 0, differs: 0 };
    this.tally = { keys, breaks, byColumn: plan.columns.map(() => 0) };
    this.tolerances = plan.columns.map((pair) => (holdsNumbers(pair) ? plan.tolerance : undefined));
  }

  /** Counts the key, and adds its break rows to `rows`. */
  examine(suspect: Suspect, rows: Row[] | undefined): void {
    const { counts, written } = suspect;
    const key = JSON.parse(suspect.key) as Row;
    const [own, other] = this.plan.datasets;
    const found = (kind: BreakKind, label: string, ...values: [Cell, Cell]): void => {
      this.tally.breaks[kind]++;
      const row = rows && parsed(written[counts[0] === 1 ? 0 : 1]);
      rows?.push([...(row?.slice(0, key.length) ?? key), label, null, ...values]);
    };
    const hasNull = key.includes(null);
    if (hasNull || counts[0] > 1 || counts[1] > 1) {
      const sizes = [counted(counts[0], "row"), counted(counts[1], "row")] as const;
      found(hasNull ? "nullKey" : "repeated", hasNull ? "NULL key" : "repeated", ...sizes);
    } else if (counts[1] === 0) found("onlyOwn", `only in ${own}`, null, null);
    else if (counts[0] === 0) found("onlyOther", `only in ${other}`, null, null);
    else this.examineCells(suspect, key, rows);
  }

  private examineCells(suspect: Suspect, key: Row, rows: Row[] | undefined): void {
    const [own, other] = suspect.cells.map((cells) => JSON.parse(cells!) as Row) as [Row, Row];
    let shown: Row[] | undefined;
    let differs = false;
    this.plan.columns.forEach(({ name }, index) => {
      const [a, b, tolerance] = [own[index], other[index], this.tolerances[index]];
      if (a === b || (tolerance !== undefined && a && b && isWithin(a, b, tolerance))) return;
      differs = true;
      this.tally.byColumn[index]!++;
      if (!rows) return;
      shown ??= [own, other].map((cells, side) => parsed(suspect.written[side]) ?? [...key, ...cells]);
      const values = shown.map((row) => row[key.length + index]!);
      rows.push([...shown[0]!.slice(0, key.length), "differs", name, ...values]);
    });
    if (differs) this.tally.breaks.differs++;
  }
}

function parsed(json: Cell | undefined): Row | undefined {
  return json ? (JSON.parse(json) as Row) : undefined;
}
