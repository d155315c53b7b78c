import { EngineError, type Row } from "../engine";
import { redact } from "../redact";

/** A regular expression gave up, a value was cut to fit a limit or replaced by NULL, or the query ended early. */
const INCOMPLETE = new Set([1139, 1260, 1301, 1931]);
/**
 * A value did not fit the type that it was read as, and the server went on with a part of it, a zero or NULL: a
 * number, a date, a character or JSON. Other engines fail here. STR_TO_DATE's 1411 is not among them, since its NULL
 * is the way to test a date's text.
 */
const MISREAD = new Set([
  1264, 1265, 1292, 1300, 1366, 1367, 1441, 1916, 1917, 1918, 1977, 4035, 4036, 4037, 4038, 4040,
]);

/** The error that the rows of SHOW WARNINGS amount to. The server drops all warnings past the first `mostKept`. */
export function warningError(rows: readonly Row[], mostKept: number, sql: string): EngineError | undefined {
  if (mostKept === 0)
    return new EngineError("source", "The server would hide a value that it misread, since max_error_count is 0.");
  const warnings = rows.filter(([level]) => level !== "Note").map(([, code, text]) => ({ code: Number(code), text }));
  const incomplete = warnings.find(({ code }) => INCOMPLETE.has(code));
  if (incomplete) return new EngineError("sql", `The server gave an incomplete result: ${incomplete.text}`);
  const misread = warnings.find(({ code }) => MISREAD.has(code));
  if (misread) return quoting("The server misread a value, so its result would be wrong:", misread.text, sql);
  // An error splits a fused scan, and each part then has the list to itself.
  const [first] = warnings;
  if (!first || rows.length < mostKept) return undefined;
  return quoting(
    "The query raised too many warnings to tell whether its result is right. The first is:",
    first.text,
    sql,
  );
}

function quoting(reason: string, warning: string | null | undefined, sql: string): EngineError {
  const { message, withCells } = redact(warning ?? "", sql);
  return new EngineError("sql", `${reason} ${message}`, { withCells: withCells && `${reason} ${withCells}` });
}
