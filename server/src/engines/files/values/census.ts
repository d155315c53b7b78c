import { escapePattern } from "../../../dialects/regex/translate";
import { wholeMatch, type Form } from "./form";

type Family = Form["family"];

/** How many of a column's first cells are counted. */
export const FIRST_VALUES = 100;
/** How many of its different texts are counted, wherever they are. */
const FIRST_TEXTS = 20;
/** Short, and written in the same way in any CSV file. Other words end the count, since no quick pattern finds them. */
const LABEL = /^[^,;|\t"\r\n]{1,40}$/;
/** A label that is no number or date: it has no digit, or a letter before its first one. It matches in only one way. */
const WORD = String.raw`[^\d,;|\t"\r\n]+(?:(?<=[A-Za-z_])\d[^,;|\t"\r\n]*)?`;
const isWord = wholeMatch(WORD);

/**
 * Tells a column of values from one of text. It holds values if half of its first cells look like them, or half of its
 * different texts do. So any number of `Pending` above the first date count as one.
 */
export class Census {
  /** It needs no more cells. */
  isComplete = false;
  private readonly cells: (Family | undefined)[] = [];
  private readonly texts = new Map<string, Family | undefined>();
  private hasProse = false;
  private counted: Family | undefined;

  add(text: string, family: Family | undefined): void {
    if (this.isCountingCells) this.cells.push(family);
    if (this.isCountingTexts) this.texts.set(text, family);
    this.hasProse ||= !family && !LABEL.test(text);
    if (this.isCountingCells) return;
    this.counted = this.count();
    this.isComplete = this.counted !== undefined || !this.isCountingTexts;
  }

  /** Undefined for text. */
  get family(): Family | undefined {
    return this.isCountingCells ? this.count() : this.counted;
  }

  /** While it is text, a regular expression for the cells that need no look. Only a new value could change that. */
  get pattern(): string {
    const others = [...this.texts.keys()].filter((text) => !isWord(text));
    return [WORD, ...others.map(escapePattern)].join("|");
  }

  get hasOnlyLabels(): boolean {
    return [...this.texts.keys()].every((text) => LABEL.test(text));
  }

  private count(): Family | undefined {
    return usualIn(this.cells) ?? usualIn([...this.texts.values()]);
  }

  private get isCountingCells(): boolean {
    return this.cells.length < FIRST_VALUES;
  }

  private get isCountingTexts(): boolean {
    return this.texts.size < FIRST_TEXTS && (this.isCountingCells || !this.hasProse);
  }
}

function usualIn(looks: readonly (Family | undefined)[]): Family | undefined {
  const isUsual = (family: Family | undefined): boolean =>
    family !== undefined && looks.filter((look) => look === family).length * 2 >= looks.length;
  return [...new Set(looks)].find(isUsual);
}
