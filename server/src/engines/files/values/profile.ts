import type { Origin, Place } from "../place";
import { escapePattern, type Digits, type Form } from "./form";

/** What people and programs write for "no value". */
const PLACEHOLDER =
  /^(n\/?a|n\.a\.|null|\(null\)|<na>|none|nil|nan|nat|[+-]?inf(inity)?|unknown|missing|tbd|\\N|[-–—?.]{1,3}|#(n\/a|div\/0!|value!|ref!|name\?|num!|null!))$/i;
const MONEY_OR_SHARE = /^[-+(]?(\p{Sc} ?-?[\d.,]+|[\d.,]+ ?[\p{Sc}%])\)?$/u;
/** How many of a column's first values say what it was meant to hold. */
export const FIRST_VALUES = 100;
const MISSES_PER_PATTERN = 100;

export interface Sighting extends Place {
  readonly value: string;
}

/** All that decides a column's type. It comes out the same whatever the order of the rows. */
export class ColumnProfile {
  /** The forms that every value so far is in, but for blanks and placeholders. */
  forms: readonly Form[];
  values = 0;
  /** Values with spaces around them, or with nothing else. */
  hasPadding = false;
  /** Some value was a number, and not text, in a format that knows the difference. */
  hasNumber = false;
  private isPointProven = false;
  private familiar: RegExp | undefined;
  private misses = 0;
  hasNesting = false;
  /** The first value that has a mark that two forms could read differently. */
  firstMarked: Sighting | undefined;
  readonly placeholders = new Map<string, Sighting>();
  /** The value that ruled out the last form of each family. */
  readonly misfits = new Map<Form["family"], Sighting>();
  private readonly digits = new Map<Form, Digits>();
  private readonly lookalikes = { number: 0, date: 0 };

  constructor(
    readonly name: string,
    private readonly allForms: readonly Form[],
  ) {
    this.forms = allForms;
  }

  add(cell: string, origin: Origin, line: number): void {
    if (this.values >= FIRST_VALUES && (this.forms.length === 0 || this.isFamiliar(cell))) return;
    const value = cell.replace(/^[ \t\u00a0]+|(?<![ \t\u00a0])[ \t\u00a0]+$/g, "");
    this.hasPadding ||= value !== cell || value === "";
    if (value === "") return;
    if (PLACEHOLDER.test(value)) {
      if (!this.placeholders.has(value)) this.placeholders.set(value, { origin, line, value });
      return;
    }
    if (!this.firstMarked && /[.,/]|\d-/.test(value)) this.firstMarked = { origin, line, value };
    const before = this.forms;
    this.forms = before.filter((form) => form.accepts(value) && !(this.isPointProven && form.habit === "comma"));
    for (const { family } of this.forms.length < before.length ? before : []) {
      if (!this.forms.some((form) => form.family === family)) this.misfits.set(family, { origin, line, value });
    }
    for (const form of this.forms) if (form.digitsOf) this.widen(form, form.digitsOf(value));
    if (this.values++ < FIRST_VALUES) this.tally(value);
  }

  /** Call before `add` for a cell that its format holds as a number, whose point can only be a decimal one. */
  noteNumber(cell: string): void {
    this.hasNumber = true;
    if (this.isPointProven || !cell.includes(".")) return;
    this.isPointProven = true;
    this.familiar = undefined;
  }

  digitsIn(form: Form): Digits {
    return this.digits.get(form) ?? { whole: 1, fraction: 0 };
  }

  /** What most of the first values are, even if the column as a whole is text. */
  get mostly(): "number" | "date" | undefined {
    const half = Math.min(this.values, FIRST_VALUES) / 2;
    return (["number", "date"] as const).find((family) => this.lookalikes[family] >= half && half > 0);
  }

  /** Regular expressions that a value must all match to leave this profile as it is. None for text. */
  get patterns(): string[] {
    if (this.values === 0 && this.forms.length > 0) return [this.withKnownOddities("(?!)")];
    const implied = this.forms.flatMap((form) => form.within ?? []);
    const strictest = this.forms.filter((form) => !implied.includes(form));
    return strictest.map((form) => this.withKnownOddities(form.pattern(this.digitsIn(form))));
  }

  /** The one pattern has no character that is used as a separator, and can match a value in only one way. */
  get isPlain(): boolean {
    return this.forms[0]?.isNative === true && this.patterns.length === 1 && !this.hasPadding;
  }

  /** One test in place of one for each form. The expression is made again once it has missed a few values. */
  private isFamiliar(cell: string): boolean {
    if (this.familiar?.test(cell) && cell !== "") return true;
    if (this.misses++ % MISSES_PER_PATTERN === 0) {
      this.familiar = new RegExp(`^${this.patterns.map((pattern) => `(?=(?:${pattern})$)`).join("")}`);
    }
    return false;
  }

  private withKnownOddities(pattern: string): string {
    const any = [pattern, ...[...this.placeholders.keys()].map(escapePattern)].join("|");
    return this.hasPadding ? ` *(?:(?:${any}) *)?` : any;
  }

  private widen(form: Form, { whole, fraction }: Digits): void {
    const seen = this.digitsIn(form);
    if (whole <= seen.whole && fraction <= seen.fraction) return;
    this.digits.set(form, { whole: Math.max(whole, seen.whole), fraction: Math.max(fraction, seen.fraction) });
  }

  private tally(value: string): void {
    const form = this.forms[0] ?? (/\d/.test(value) ? this.allForms.find((any) => any.accepts(value)) : undefined);
    const family = form?.family ?? (MONEY_OR_SHARE.test(value) ? "number" : undefined);
    if (family === "number" || family === "date") this.lookalikes[family]++;
  }
}
