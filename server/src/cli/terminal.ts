import { createColors } from "picocolors";

export type Colours = ReturnType<typeof createColors>;

const ESCAPES: Record<string, string> = { "\t": "\\t", "\r": "\\r" };

export function coloursFor(isTerminal: boolean): Colours {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  const isForced = FORCE_COLOR !== undefined && FORCE_COLOR !== "0";
  return createColors(!NO_COLOR && (isForced || (isTerminal && TERM !== "dumb")));
}

/** Spells out the characters with which data could steer a terminal or reorder a line. Line feeds stay. */
export function printable(text: string): string {
  return text.replace(
    /[^\P{Cc}\n]|[\u202a-\u202e\u2066-\u2069]/gu,
    (character) => ESCAPES[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

const stopping = new AbortController();

/** Does what Ctrl-C does. */
export function interrupt(): void {
  stopping.abort();
}

/** Aborts on the first Ctrl-C, so that queries are ended in their engines. A second one ends the process. */
export function interruption(): AbortSignal {
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.once(name, interrupt);
  return stopping.signal;
}
