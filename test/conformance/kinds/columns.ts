import type { DialectName } from "../../../server/src/dialects";

/** What a value means, whatever an engine makes of it. */
export interface Value {
  readonly sql: string;
  /** Left out, it is what the engine's own cast to text gives. */
  readonly text?: string;
  /** How to write it in a rule's list. */
  readonly listed?: string;
  readonly number?: number;
  /** In ISO 8601, in UTC, or `infinity`. */
  readonly time?: string;
  /** NaN, or a word among numbers. It has no place in an order. */
  readonly isStray?: true;
}

/** What a template may ask of a column. Asking for anything else must be an error. */
export type Ability = "text" | "number" | "time" | "order" | "list";

export interface SampleColumn {
  readonly name: string;
  readonly types: Partial<Record<DialectName, string>>;
  readonly can: readonly Ability[];
  /** They rise. */
  readonly values: readonly [Value, Value, Value];
}

const TEXT: Ability[] = ["text", "number", "time", "order", "list"];
const NUMBER: Ability[] = ["text", "number", "order", "list"];
const TIME: Ability[] = ["text", "time", "order", "list"];
const CODE: Ability[] = ["text", "order", "list"];

const text = (value: string, more: Partial<Value> = {}): Value => ({
  sql: `'${value}'`,
  listed: `'${value}'`,
  ...more,
});
const numeral = (value: string, more: Partial<Value> = {}): Value => text(value, { number: Number(value), ...more });
const number = (value: string, more: Partial<Value> = {}): Value => ({
  sql: value,
  listed: value,
  number: Number(value),
  ...more,
});
const time = (value: string, utc = value): Value => text(value, { time: utc });
const raw = (sql: string): Value => ({ sql });
const shown = (value: string): Value => text(value, { text: value });
const everywhere = (type: string) => ({ sqlite: type, duckdb: type, postgres: type, mysql: type, trino: type });
const TEXTS = everywhere("varchar(40)");
const stray = { isStray: true } as const;

export const SET_UP: Partial<Record<DialectName, string>> = {
  postgres:
    "CREATE TYPE size AS ENUM ('l', 'm', 's'); CREATE TYPE pair AS (a int, b int); CREATE DOMAIN price AS money",
};

// prettier-ignore
export const COLUMNS: readonly SampleColumn[] = [
  { name: "numerals", types: TEXTS, can: TEXT, values: [numeral("-3"), numeral("20.5"), numeral("100")] },
  { name: "numerals_and_a_word", types: { ...TEXTS, trino: undefined }, can: TEXT, values: [numeral("9"), numeral("10"), text("n/a", stray)] },
  { name: "words", types: { ...TEXTS, trino: undefined }, can: TEXT, values: [text("GB"), text("Zoe "), text("en")] },
  { name: "prices_in_text", types: { ...TEXTS, trino: undefined }, can: TEXT, values: [text("$20", stray), text("$100", stray), text("1,200", stray)] },
  { name: "zoned_text", types: TEXTS, can: TEXT, values: [time("2026-11-21T10:00:00+09:00", "2026-11-21T01:00"), time("2026-11-21T08:00:00Z", "2026-11-21T08:00"), time("2026-11-27T09:00:00-05:00", "2026-11-27T14:00")] },
  { name: "enums", types: { duckdb: "ENUM ('l', 'm', 's')", postgres: "size", mysql: "ENUM ('l', 'm', 's')" }, can: TEXT, values: [text("l"), text("m"), text("s")] },
  { name: "integers", types: { ...everywhere("bigint"), trino: undefined }, can: NUMBER, values: [number("0"), number("20"), number("100")] },
  { name: "decimals", types: { ...everywhere("decimal(10,2)"), trino: undefined }, can: NUMBER, values: [number("-3"), number("20.25"), number("100")] },
  { name: "singles", types: { duckdb: "real", postgres: "real", mysql: "float" }, can: NUMBER, values: [number("-3"), number("20.25"), number("100")] },
  { name: "floats_and_nan", types: { duckdb: "double", postgres: "float8", trino: "double" }, can: NUMBER, values: [number("-3"), number("20.25"), text("NaN", stray)] },
  { name: "floats_and_a_word", types: { sqlite: "real" }, can: NUMBER, values: [number("-3"), number("20.25"), text("n/a", stray)] },
  { name: "untyped", types: { sqlite: "" }, can: TEXT, values: [number("-3"), number("20.25"), number("100")] },
  { name: "amounts", types: { postgres: "money" }, can: NUMBER, values: [number("-3", { text: "-3.00" }), number("12.5", { text: "12.50" }), number("1200", { text: "1200.00" })] },
  { name: "amounts_in_a_domain", types: { postgres: "price" }, can: NUMBER, values: [number("0", { text: "0.00" }), number("12.5", { text: "12.50" }), number("1200", { text: "1200.00" })] },
  { name: "bits", types: { mysql: "bit(8)" }, can: NUMBER, values: [number("0", { text: "0" }), number("20", { text: "20" }), number("100", { text: "100" })] },
  { name: "years", types: { mysql: "year" }, can: NUMBER, values: [number("1999"), number("2020"), number("2100")] },
  { name: "booleans", types: everywhere("boolean"), can: NUMBER, values: [number("false", { number: 0 }), number("true", { number: 1 }), number("true", { number: 1 })] },
  { name: "dates", types: { ...everywhere("date"), trino: undefined }, can: TIME, values: [time("1970-01-01"), time("2026-11-21"), time("2026-11-30")] },
  { name: "zero_dates", types: { mysql: "date" }, can: TIME, values: [time("2026-11-20"), time("2026-11-21"), text("2026-12-00", stray)] },
  { name: "timestamps", types: { ...everywhere("timestamp"), mysql: "datetime", trino: undefined }, can: TIME, values: [time("2026-11-21 01:00:00"), time("2026-11-21 08:00:00"), time("2026-11-27 14:00:00")] },
  { name: "endless", types: { duckdb: "timestamptz", postgres: "timestamptz" }, can: TIME, values: [time("2026-11-21 01:00:00Z", "2026-11-21T01:00"), time("2026-11-21 08:00:00Z", "2026-11-21T08:00"), time("infinity")] },
  { name: "times_of_day", types: { ...everywhere("time"), trino: undefined }, can: CODE, values: [text("08:00:00"), text("09:30:00"), text("23:00:00")] },
  { name: "uuids", types: { duckdb: "uuid", postgres: "uuid", mysql: "uuid", trino: "uuid" }, can: CODE, values: [text("123e4567-e89b-12d3-a456-426614174000"), text("8f3e4567-e89b-12d3-a456-226614174abc", { listed: "'8F3E4567-E89B-12D3-A456-226614174ABC'" }), text("ff3e4567-e89b-12d3-a456-126614174000")] },
  { name: "addresses", types: { postgres: "inet", trino: "ipaddress" }, can: CODE, values: [shown("10.0.0.2"), shown("10.0.0.10"), shown("2001:db8::1")] },
  { name: "addresses_v6", types: { mysql: "inet6" }, can: CODE, values: [text("::2"), text("::a0", { listed: "'0::A0'" }), text("2001:db8::1")] },
  { name: "documents", types: { sqlite: "json", duckdb: "json", postgres: "json" }, can: ["text"], values: [text('"a"'), text("[1]"), text('{"a": 1}')] },
  { name: "intervals", types: { duckdb: "interval", postgres: "interval" }, can: ["order"], values: [text("2 hours"), text("10 hours"), text("1 day")] },
  { name: "bytes", types: { duckdb: "blob", postgres: "bytea", mysql: "blob" }, can: ["order"], values: [text("A"), text("a"), text("b")] },
  { name: "blobs", types: { sqlite: "blob" }, can: ["order"], values: [raw("X'41'"), raw("X'61'"), raw("X'ff'")] },
  { name: "arrays", types: { duckdb: "integer[]", postgres: "integer[]", trino: "array(integer)" }, can: [], values: [raw("ARRAY[1]"), raw("ARRAY[1, NULL]"), raw("ARRAY[20]")] },
  { name: "structs", types: { duckdb: "STRUCT(a int, b int)", postgres: "pair" }, can: [], values: [raw("ROW(1, 1)"), raw("ROW(1, 2)"), raw("ROW(2, 1)")] },
  { name: "maps", types: { duckdb: "MAP(int, int)" }, can: [], values: [raw("MAP {1: 1}"), raw("MAP {1: 2}"), raw("MAP {2: 1}")] },
  { name: "ranges", types: { postgres: "int4range" }, can: [], values: [text("[1,2)"), text("[1,3)"), text("[2,3)")] },
  { name: "sets", types: { mysql: "SET ('a', 'b')" }, can: [], values: [text("a"), text("b"), text("a,b")] },
  { name: "points", types: { postgres: "point" }, can: ["text", "list"], values: [text("(1,1)"), text("(1,2)"), text("(2,1)")] },
];
