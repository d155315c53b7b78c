import { codeTokens, isSymbol, unquote, type Token } from "../../language/sql/tokens";
import { didYouMean } from "../../base/text/names";
import { listOf } from "../../base/text/prose";
import { EngineError } from "../engine";

export type Format = "csv" | "excel" | "json" | "parquet";

/** A dataset's `options`. They have DuckDB's names, and none of them reaches another file or drops a row. */
export type ReaderOptions = { readonly [Name in keyof typeof OPTIONS]?: ReturnType<(typeof OPTIONS)[Name]["read"]> };

type Value = string | string[] | Map<string, string>;

interface Option {
  readonly formats: readonly Format[];
  readonly example: string;
  /** Undefined for a value of the wrong kind. */
  read(value: Value): unknown;
}

const TYPE = /^[a-z][a-z\d_ ]*(\(\s*\d+\s*(,\s*\d+\s*)?\))?$/i;
const text = (pattern: RegExp) => (value: Value) =>
  typeof value === "string" && pattern.test(value) ? value : undefined;
const FLAGS = new Map(Object.entries({ true: true, 1: true, false: false, 0: false }));
const flag = (value: Value): boolean | undefined =>
  typeof value === "string" ? FLAGS.get(value.toLowerCase()) : undefined;
const list = (value: Value): string[] | undefined => (value instanceof Map ? undefined : [value].flat());
const delimiter = (value: Value): string | undefined => (value === "\\t" ? "\t" : text(/^[^\r\n]{1,4}$/)(value));
const count = (value: Value): number | undefined => (text(/^\d+$/)(value) ? Number(value) : undefined);
const types = (value: Value): ReadonlyMap<string, string> | undefined =>
  value instanceof Map && [...value.values()].every((type) => TYPE.test(type)) ? value : undefined;

const CSV: readonly Format[] = ["csv"];
const GRIDS: readonly Format[] = ["csv", "excel"];
const UNTYPED: readonly Format[] = ["csv", "excel", "json"];

const OPTIONS = {
  delim: { formats: CSV, example: "';'", read: delimiter },
  quote: { formats: CSV, example: `'"'`, read: text(/^.?$/) },
  escape: { formats: CSV, example: "'\\'", read: text(/^.?$/) },
  comment: { formats: CSV, example: "'#'", read: text(/^.$/) },
  encoding: { formats: ["csv", "json"], example: "'latin-1'", read: text(/./) },
  null_padding: { formats: CSV, example: "true", read: flag },
  header: { formats: GRIDS, example: "false", read: flag },
  skip: { formats: GRIDS, example: "2", read: count },
  names: { formats: GRIDS, example: "['id', 'amount']", read: list },
  normalize_names: { formats: GRIDS, example: "true", read: flag },
  columns: { formats: UNTYPED, example: "{'id': 'BIGINT', 'zip': 'VARCHAR'}", read: types },
  nullstr: { formats: UNTYPED, example: "['n/a', '-']", read: list },
  dateformat: { formats: UNTYPED, example: "'%d/%m/%Y'", read: text(/%/) },
  timestampformat: { formats: UNTYPED, example: "'%d/%m/%Y %H:%M'", read: text(/%/) },
  decimal_separator: { formats: UNTYPED, example: "','", read: text(/^[.,]$/) },
  thousands: { formats: UNTYPED, example: "','", read: text(/^[.,' ]$/) },
  percent: { formats: UNTYPED, example: "'fraction'", read: text(/^(number|fraction)$/) },
  all_varchar: { formats: UNTYPED, example: "true", read: flag },
  types: { formats: UNTYPED, example: "{'zip': 'VARCHAR'}", read: types },
  records: { formats: ["json"], example: "'results'", read: text(/^/) },
  union_by_name: { formats: [...UNTYPED, "parquet"], example: "true", read: flag },
  hive_partitioning: { formats: ["parquet"], example: "false", read: flag },
  binary_as_string: { formats: ["parquet"], example: "true", read: flag },
} satisfies Record<string, Option>;

const SYNONYMS = new Map([
  ...["sep", "separator", "delimiter"].map((name) => [name, "delim"] as const),
  ...["dtypes", "column_types"].map((name) => [name, "types"] as const),
  ["column_names", "names"],
  ["null", "nullstr"],
  ["date_format", "dateformat"],
  ["timestamp_format", "timestampformat"],
]);
/** These steer DuckDB's guesses from a sample. Here every row is looked at, so they have nothing to change. */
const WITHOUT_EFFECT = ["sample_size", "auto_detect", "compression", "new_line", "format", "max_line_size"];
const DROPPING_ROWS = ["ignore_errors", "store_rejects", "strict_mode"];

export function readOptions(source: string, format: Format): ReaderOptions {
  const options: Record<string, unknown> = {};
  for (const [written, value] of pairsIn(source)) {
    const name = SYNONYMS.get(written) ?? written;
    if (WITHOUT_EFFECT.includes(name)) continue;
    if (DROPPING_ROWS.includes(name)) throw invalid(`${name} would hide bad rows from the rules.`);
    const allowed = Object.entries<Option>(OPTIONS).filter(([, option]) => option.formats.includes(format));
    const option = allowed.find(([known]) => known === name)?.[1];
    if (!option) {
      const names = allowed.map(([known]) => known);
      throw invalid(`this file has no option ${name}.${didYouMean(name, names) || ` It takes ${listOf(names)}.`}`);
    }
    const [earlier, read] = [options[name], option.read(value)];
    if (read === undefined) throw invalid(`write ${written} as in ${written}=${option.example}.`);
    // These two add up, so that each message's advice can be appended as it stands.
    if (earlier && name === "nullstr") options[name] = [earlier, read].flat();
    else if (earlier instanceof Map) options[name] = new Map([...earlier, ...(read as Map<string, string>)]);
    else if (earlier === undefined) options[name] = read;
    else throw invalid(`${name} is given twice.`);
  }
  const { columns, types: declared = [] } = options as ReaderOptions;
  return columns ? { names: [...columns.keys()], ...options, types: new Map([...columns, ...declared]) } : options;
}

export function invalid(cause: string): EngineError {
  return new EngineError("source", `The dataset's \`options\` are not valid: ${cause}`);
}

function pairsIn(source: string): [string, Value][] {
  const tokens = codeTokens(source, "duckdb").reverse();
  const skip = (...symbols: string[]): boolean =>
    symbols.some((symbol) => isSymbol(tokens.at(-1), symbol)) && tokens.pop() !== undefined;
  const fail = (token: Token | undefined): never => {
    const place = token ? `unexpected ${token.text}` : "they end too early";
    throw invalid(`${place}. Write them as in delim=';', skip=2.`);
  };
  const scalar = (): string => {
    const sign = skip("-") ? "-" : "";
    const token = tokens.pop();
    return token && !token.unclosed && token.kind !== "symbol" ? sign + unquote(token) : fail(token);
  };
  const pair = <T>(read: () => T): [string, T] => {
    const name = scalar();
    return skip("=", ":=", ":") ? [name, read()] : fail(tokens.at(-1));
  };
  const until = <T>(isOver: () => boolean, read: () => T): T[] => {
    const items: T[] = [];
    while (!isOver()) {
      items.push(read());
      skip(",");
    }
    return items;
  };
  const value = (): Value => {
    if (skip("[")) return until(() => skip("]"), scalar);
    if (!skip("{")) return scalar();
    const entry = (): [string, string] => pair(scalar);
    return new Map(until(() => skip("}"), entry));
  };
  const option = (): [string, Value] => pair(value);
  return until(() => tokens.length === 0, option).map(([name, given]) => [name.toLowerCase(), given]);
}
