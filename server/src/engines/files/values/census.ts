import { escapePattern, type Form } from "./form";

type Family = Form["family"];

/** How many of a column's first cells are counted. */
export const FIRST_VALUES = 100;
/** How many of its different texts are counted, wherever they are. */
const FIRST_TEXTS = 20;
/** Short, and written in the same way in any CSV file. A column with other words is prose. */
const LABEL = /^[^,;|\t"\r\n]{1,40}$/;

/**
 * Tells a column of values from one of text. It holds values if half of its first cells look like them, or half of its
 * different texts do. So any number of `Pending` above the first date count as one.
 */
export class Census {
  private readonly cells: (Family | undefined)[] = [];
  private readonly texts = new Map<string, Family | undefined>();
  private ofCells: Family | undefined;
  private hasProse = false;

  add(text: string, family: Family | undefined): void {
    if (this.isCountingCells && this.cells.push(family) === FIRST_VALUES) this.ofCells = usualIn(this.cells);
    if (this.isCountingTexts) this.texts.set(text, family);
    this.hasProse ||= !family && !LABEL.test(text);
  }

  /** Undefined for text. */
  get family(): Family | undefined {
    return (this.isCountingCells ? usualIn(this.cells) : this.ofCells) ?? usualIn([...this.texts.values()]);
  }

  /** No more cells could change `family`. */
  get isComplete(): boolean {
    return !this.isCountingCells && (this.ofCells !== undefined || !this.isCountingTexts);
  }

  /** Until then, a regular expression for the cells that would not be counted. */
  get pattern(): string {
    return this.isCountingCells ? "(?!)" : [...this.texts.keys()].map(escapePattern).join("|");
  }

  get hasOnlyLabels(): boolean {
    return [...this.texts.keys()].every((text) => LABEL.test(text));
  }

  private get isCountingCells(): boolean {
    return this.cells.length < FIRST_VALUES;
  }

  private get isCountingTexts(): boolean {
    return this.texts.size < FIRST_TEXTS && !this.hasProse;
  }
}

function usualIn(looks: readonly (Family | undefined)[]): Family | undefined {
  const isUsual = (family: Family | undefined): boolean =>
    family !== undefined && looks.filter((look) => look === family).length * 2 >= looks.length;
  return [...new Set(looks)].find(isUsual);
}
