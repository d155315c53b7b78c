import { cached } from "../../base/text/groups";
import { messageOf } from "../../base/text/prose";
import { remainder, sortableTime } from "./values";
import type { Sqlite } from "./wasm";

const UTF8_DETERMINISTIC_INNOCUOUS = 0x1 | 0x800 | 0x200000;
const COPY_THE_TEXT = -1;
const CACHED_PATTERNS = 2_500;
/** Starts the message of a bad pattern. Only the text of an error gets through SQLite. */
export const BAD_PATTERN = "invalid regular expression";

type Compute = (...texts: string[]) => string | boolean | null;

/** Arguments come as text, and any NULL among them makes the result NULL. */
const FUNCTIONS: Readonly<Record<string, Compute>> = {
  regexp: (pattern, text) => compiled(pattern).test(text),
  // SQLite's own `lower` knows only ASCII. It stays as it is, since an index may be built on it.
  dq_lower: (text) => text.toLowerCase(),
  dq_time: sortableTime,
  dq_remainder: remainder,
  dq_refuse: (message) => {
    throw new Error(message);
  },
};

const patterns = new Map<string, RegExp>();
const callbacks = new Map<string, number>();

export function registerFunctions(sqlite: Sqlite, database: number): void {
  for (const [name, compute] of Object.entries(FUNCTIONS)) {
    const callback = cached(callbacks, name, () => sqlite.addFunction(callbackFor(sqlite, compute), "viii"));
    const text = sqlite.stringToNewUTF8(name);
    sqlite._sqlite3_create_function_v2(
      database,
      text,
      compute.length,
      UTF8_DETERMINISTIC_INNOCUOUS,
      0,
      callback,
      0,
      0,
      0,
    );
    sqlite._free(text);
  }
}

export function compiled(pattern: string): RegExp {
  let regExp = patterns.get(pattern);
  if (!regExp) {
    if (patterns.size >= CACHED_PATTERNS) patterns.clear();
    patterns.set(pattern, (regExp = compile(pattern)));
  }
  return regExp;
}

function compile(pattern: string): RegExp {
  // Other engines read `[[:digit:]]` as a class. JavaScript would silently match something else, or stumble later.
  if (/\[:[a-z]+:\].*\]/.test(pattern)) {
    throw new Error(`${BAD_PATTERN}: a class such as [:digit:] is not supported; use \\d, [a-z] or \\p{L}`);
  }
  const flags = /^\(\?([ims]+)\)/.exec(pattern);
  // Unicode mode refuses a needless escape such as `\@` or `\-`, which every other engine takes.
  const source = pattern
    .slice(flags?.[0].length)
    .replace(/\\([^])/gu, (escape, character: string) =>
      /[a-z\d]/i.test(character) ? escape : `\\u{${character.codePointAt(0)!.toString(16)}}`,
    );
  try {
    return new RegExp(source, `u${flags?.[1] ?? ""}`);
  } catch (error) {
    // The pattern may have come from a cell, so only the reason is given.
    throw new Error(`${BAD_PATTERN}: ${messageOf(error).split(": ").at(-1)!.toLowerCase()}`, {
      cause: error,
    });
  }
}

function callbackFor(sqlite: Sqlite, compute: Compute): (...values: number[]) => void {
  const withText = (text: string, use: (pointer: number, bytes: number) => void): void => {
    const pointer = sqlite.stringToNewUTF8(text);
    use(pointer, Buffer.byteLength(text));
    sqlite._free(pointer);
  };
  return (context, count, values) => {
    const texts: string[] = [];
    for (let index = 0; index < count; index++) {
      const value = sqlite.heap().readUInt32LE(values + 4 * index);
      const start = sqlite._sqlite3_value_text(value);
      if (start === 0) return;
      const end = start + sqlite._sqlite3_value_bytes(value);
      texts.push(sqlite.heap().toString("utf8", start, end));
    }
    try {
      const result = compute(...texts);
      if (typeof result === "boolean") sqlite._sqlite3_result_int(context, Number(result));
      else if (result !== null)
        withText(result, (text, bytes) => sqlite._sqlite3_result_text(context, text, bytes, COPY_THE_TEXT));
    } catch (error) {
      withText(messageOf(error), (text, bytes) => sqlite._sqlite3_result_error(context, text, bytes));
    }
  };
}
