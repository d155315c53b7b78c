import { escapePattern } from "../../../dialects/regex/translate";
import type { Origin, Place } from "../place";
import { Census, FIRST_VALUES } from "./census";
import { type Digits, type Form } from "./form";
import { isPlaceholder, looksLike } from "./looks";
import { unitOf } from "./numbers";

export { FIRST_VALUES };

/** A form is given up once another has taken this many cells more. */
const LEAD = 20;
/** After this many cells that no form takes, the forms that lead are final, so that the rest can be skimmed. */
const MOST_ODD_CELLS = 1_000;
const MOST_SIGHTINGS = 400;
const MOST_UNITS = 4;
const MISSES_PER_PATTERN = 100;

export interface Sighting extends Place {
  readonly value: string;
}

/** All that decides how a column is read. */
export class Tally {
  /** How many cells were looked at singly, apart from blanks, placeholders and errors. */
  values = 0;
  /** Cells with spaces around them, or with nothing else. */
  hasPadding = false;
  /** Some cell was a number, and not text, in a format that knows the difference. */
  hasNumber = false;
  hasNesting = false;
  /** Later cells were not looked at, so they may have more digits. */
  isSettled = false;
  /** By text: the first cells, and later ones that some form did not take. */
  readonly sightings = new Map<string, Sighting>();
  readonly placeholders = new Map<string, Sighting>();
  /** By text. All formulas with no result are under `=`. */
  readonly errors = new Map<string, Sighting>();
  /** In each family, the first cell that two forms could read differently. */
  readonly firstMarked = new Map<Form["family"], Sighting>();
  private readonly hits = new Map<Form, number>();
  private readonly digits = new Map<Form, Digits>();
  private readonly census = new Census();
  private readonly units = new Set<string>();
  /** Those that are still in the running. */
  private forms: readonly Form[];
  private oddCells = 0;
  private isPointProven = false;
  private familiar: RegExp | undefined;
  private misses = 0;

  constructor(
    readonly name: string,
    readonly allForms: readonly Form[],
    private readonly unitForms: (unit: string) => readonly Form[],
  ) {
    this.forms = allForms;
  }

  add(cell: string, origin: Origin, line: number): void {
    if (this.isSettled || (this.values >= FIRST_VALUES && this.isFamiliar(cell))) return;
    const value = cell.replace(/^[ \t\u00a0]+|(?<![ \t\u00a0])[ \t\u00a0]+$/g, "");
    this.hasPadding ||= value !== cell || value === "";
    if (value === "") return;
    const sighting = { origin, line, value };
    if (isPlaceholder(value)) return keepFirst(this.placeholders, value, sighting);

    const taking = this.formsTaking(value);
    for (const form of taking) {
      this.hits.set(form, this.hitsOf(form) + 1);
      if (form.digitsOf) this.widen(form, form.digitsOf(value));
      if (form.habit && (form.family !== "number" || /[.,]/.test(value)))
        keepFirst(this.firstMarked, form.family, sighting);
    }
    const isTelling = !this.census.isComplete || taking.length < this.forms.length;
    if (isTelling && this.sightings.size < MOST_SIGHTINGS) keepFirst(this.sightings, value, sighting);
    if (!this.census.isComplete) this.census.add(value, taking[0]?.family ?? looksLike(value));
    this.values++;
    if (taking.length === 0) this.oddCells++;
    if (taking.length > 0 || this.census.isComplete) this.narrow();
  }

  addError(text: string, origin: Origin, line: number): void {
    keepFirst(this.errors, text.startsWith("=") ? "=" : text, { origin, line, value: text });
  }

  /** Call before `add` for a cell that its format holds as a number, whose point can only be a decimal one. */
  noteNumber(cell: string): void {
    this.hasNumber = true;
    if (this.isPointProven || !cell.includes(".")) return;
    this.isPointProven = true;
    this.forms = this.forms.filter((form) => form.habit !== "comma");
    this.familiar = undefined;
  }

  /** What the cells look like. Undefined for a column of text. */
  get mostly(): Form["family"] | undefined {
    return this.census.family;
  }

  /** The forms that took the most cells, strictest first. None for a column of text. */
  get leaders(): Form[] {
    const most = this.mostHits;
    return this.mostly && most > 0 ? this.forms.filter((form) => this.hitsOf(form) === most) : [];
  }

  get sawEveryOddCell(): boolean {
    return !this.isSettled && this.sightings.size < MOST_SIGHTINGS;
  }

  takesEveryCell(form: Form): boolean {
    return this.hitsOf(form) === this.values;
  }

  digitsIn(form: Form): Digits {
    return this.digits.get(form) ?? { whole: 1, fraction: 0 };
  }

  /** Regular expressions that a cell must all match to leave this profile as it is. */
  get patterns(): string[] {
    if (this.isSettled) return [];
    // While the cells are mostly text, a placeholder is a word like any other.
    if (this.isTextSoFar) return [this.census.pattern];
    if (this.values < FIRST_VALUES) return [this.withKnownOddities("(?!)")];
    const strictest = this.forms.filter((form) => !form.includes?.some((other) => this.forms.includes(other)));
    return strictest.map((form) => this.withKnownOddities(form.pattern(this.digitsIn(form))));
  }

  /** The one pattern has no character that is used as a separator, and can match a cell in only one way. */
  get isPlain(): boolean {
    const isSimple = this.isTextSoFar ? this.census.hasOnlyLabels : this.forms[0]?.isNative === true;
    return isSimple && this.patterns.length === 1 && !this.hasPadding;
  }

  private get isTextSoFar(): boolean {
    return this.values >= FIRST_VALUES && !this.mostly;
  }

  private get mostHits(): number {
    return Math.max(0, ...this.forms.map((form) => this.hitsOf(form)));
  }

  private hitsOf(form: Form): number {
    return this.hits.get(form) ?? 0;
  }

  private formsTaking(value: string): Form[] {
    if (!/\d|^(true|false)$/i.test(value)) return [];
    const taking = this.forms.filter((form) => form.accepts(value));
    const unit = taking.length === 0 && this.units.size < MOST_UNITS ? unitOf(value) : undefined;
    if (unit === undefined || this.units.has(unit)) return taking;
    this.units.add(unit);
    // A number may lack its unit, so the new form has taken all that the bare one has.
    for (const form of this.unitForms(unit)) {
      const bare = form.includes?.at(-1);
      if (!bare || !this.forms.includes(bare)) continue;
      this.forms = [...this.forms, form];
      this.hits.set(form, this.hitsOf(bare));
      this.digits.set(form, this.digitsIn(bare));
    }
    return this.forms.filter((form) => form.accepts(value));
  }

  private narrow(): void {
    const { isComplete } = this.census;
    const least = Math.max(this.mostHits - LEAD, isComplete ? 1 : 0);
    if (least > 0) this.forms = this.forms.filter((form) => this.hitsOf(form) >= least);
    this.isSettled = isComplete && (!this.mostly || this.forms.length === 0 || this.oddCells >= MOST_ODD_CELLS);
  }

  /** One test in place of one for each form. The expression is made again once it has missed a few cells. */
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
}

function keepFirst<Key>(sightings: Map<Key, Sighting>, key: Key, sighting: Sighting): void {
  if (!sightings.has(key)) sightings.set(key, sighting);
}
