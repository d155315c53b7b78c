import { EngineError } from "./engine";
import { ERROR_WORDS } from "./guards/error-words";

const GAP = "…";
const WORD = /[\p{L}\p{M}\p{N}_]+/gu;
const OPENING_QUOTE = /(?<![\p{L}\p{N}])['"]/gu;

export interface Redacted {
  readonly message: string;
  /** Left out when nothing was taken out. */
  readonly withCells?: string;
}

/**
 * Takes cell values out of an engine's message. Engines quote cells in many ways, and some not at all, so this keeps
 * only what is known to be safe: words of `sql` (add any other safe text, such as a path), and the usual words of errors.
 * A message from a statement that read no rows, as from `describe`, needs none of this.
 */
export function redact(engineMessage: string, sql: string): Redacted {
  const known = new Set(sql.toLowerCase().match(WORD));
  const message = withoutQuotedCells(engineMessage, sql, known)
    .replace(/\S+/g, (run) => {
      const words = run.toLowerCase().match(WORD) ?? [];
      const isSafe = words.every((word) => known.has(word) || ERROR_WORDS.has(word));
      return isSafe && (words.length > 0 || /^[\p{ASCII}…]+$/u.test(run)) ? run : GAP;
    })
    .replace(/…(?:\s+…)+/g, GAP);
  return message === engineMessage ? { message } : { message, withCells: engineMessage };
}

/** The error for a query that may have failed on a value. */
export function sqlError(engineMessage: string, sql: string, position?: number): EngineError {
  const { message, withCells } = redact(engineMessage, sql);
  return new EngineError("sql", message, { withCells, position });
}

/** A cell can hold quotes of its own, so the cut runs from the first unknown quoted text to the last such quote. */
function withoutQuotedCells(message: string, sql: string, known: ReadonlySet<string>): string {
  let checkedTo = 0;
  for (const { 0: quote, index: open } of message.matchAll(OPENING_QUOTE)) {
    if (open < checkedTo) continue;
    const close = message.indexOf(quote, open + 1);
    const text = message.slice(open + 1, close < 0 ? undefined : close);
    const isKnown =
      text
        .toLowerCase()
        .match(WORD)
        ?.every((word) => known.has(word)) ?? sql.includes(text);
    if (close >= 0 && isKnown) {
      checkedTo = close + 1;
      continue;
    }
    const rest = close < 0 ? "" : message.slice(message.lastIndexOf(quote));
    return message.slice(0, open + 1) + GAP + rest;
  }
  return message;
}
