import { escapePattern } from "../../../dialects/regex/translate";
import type { Tally } from "../values/tally";
import type { Layout } from "./layout";

const SEPARATOR = /^[,;|\t]$/;
/** Past this the expression grows too large to compile. */
const MOST_COLUMNS = 600;
/** V8 does not optimise a longer expression, which is then about ten times as slow. */
const LONGEST_QUICK = 19_000;

/**
 * A regular expression for one line that is a well-formed row and would teach the survey nothing. Most lines of a
 * clean file are such, and testing them this way costs a fraction of what it costs to split them.
 */
export function skimPattern(
  layout: Layout,
  columns: readonly Tally[],
  nulls: readonly string[],
  hasQuotes: boolean,
): string | undefined {
  const { delim, quote, escape, newline } = layout;
  if (!SEPARATOR.test(delim) || quote !== '"' || escape !== '"' || columns.length > MOST_COLUMNS) return undefined;
  const bare = `[^${delim}"\\r\\n]`;
  const orQuoted = (inner: string): string => (hasQuotes ? `|"${inner}"` : "");
  const anyField = `(?:${bare}*${orQuoted(`[^"\\r\\n]*(?:""[^"\\r\\n]*)*`)})`;
  const nullWords = nulls.map((word) => `|${escapePattern(word)}`).join("");
  const fields = columns.map((column) => {
    const patterns = column.patterns.map((pattern) => `(?:${pattern}${nullWords})`);
    if (column.isPlain && nullWords === "") return `(?:${patterns[0]}${orQuoted(`${patterns[0]}?`)}|)`;
    // A lookahead is never backtracked into, however many ways its pattern has to match.
    const tests = patterns.map((pattern) => `(?=${pattern}?[${delim}\\r\\n]|"${pattern}?"[${delim}\\r\\n])`);
    return tests.join("") + anyField;
  });
  const isNotEmpty = `(?=[${delim}" ]*[^${delim}"\\s])`;
  const firstNames = layout.header.names.slice(0, 2).map((name) => `"?${escapePattern(name)}"?`);
  const isNotHeader = `(?!\ufeff?${firstNames.join(`[${delim}]`)}[${delim}\\r\\n])`;
  const ended = fields.map((field, at) => field + (at < fields.length - 1 ? `[${delim}]` : newline));
  const row = ended.join("");
  return isNotEmpty + isNotHeader + (row.length > LONGEST_QUICK ? withRepeats(ended) : row);
}

function withRepeats(patterns: readonly string[]): string {
  const starts = [...patterns.keys()].filter((at) => patterns[at] !== patterns[at - 1]);
  const runs = starts.map((at, run) => {
    const count = (starts[run + 1] ?? patterns.length) - at;
    return count > 1 ? `(?:${patterns[at]}){${count}}` : patterns[at];
  });
  return runs.join("");
}
