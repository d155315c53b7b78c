import type { DialectName } from "./tokens";

export interface SqlFunction {
  readonly name: string;
  readonly parameters: readonly string[];
  readonly help: string;
}

// The functions that rules use most. Each row names its engines by their first letters.
const TABLE = `
sdpmt | count(value) | The number of rows, or of values that are not NULL.
sdpmt | sum(number) | The sum of the values.
sdpmt | avg(number) | The mean of the values.
sdpmt | min(value) | The least value.
sdpmt | max(value) | The greatest value.
 dpmt | stddev_samp(number) | The sample standard deviation.
 dpmt | var_samp(number) | The sample variance.
 d    | median(number) | The middle value.
 d    | quantile_cont(number, fraction) | The value at a fraction of the sorted values, interpolated.
    t | approx_percentile(number, fraction) | About the value at a fraction of the sorted values.
 d    | approx_count_distinct(value) | About the number of distinct values.
    t | approx_distinct(value) | About the number of distinct values.
 d  t | count_if(condition) | The number of rows where the condition is true.
 dp t | bool_and(condition) | Whether the condition is true in every row.
 dp t | bool_or(condition) | Whether the condition is true in any row.
 dp t | corr(number, other_number) | The correlation of two columns.
 dp   | string_agg(text, separator) | The values, joined into one text.
sd m  | group_concat(text) | The values, joined with commas.
sdpmt | row_number() | With OVER: the row's place in its partition, from 1.
sdpmt | rank() | With OVER: the row's rank, with gaps after ties.
sdpmt | dense_rank() | With OVER: the row's rank, without gaps.
sdpmt | lag(value) | With OVER: the value in the row before.
sdpmt | lead(value) | With OVER: the value in the row after.
sdpmt | first_value(value) | With OVER: the value in the first row of the window.
sdpmt | last_value(value) | With OVER: the value in the last row of the window.
sdpmt | coalesce(value, other_value) | The first value that is not NULL.
sdpmt | nullif(value, other_value) | NULL when the two are equal, else the first.
sd m  | ifnull(value, other_value) | The second value when the first is NULL.
s     | iif(condition, value, other_value) | The first value when the condition is true, else the second.
 d mt | if(condition, value, other_value) | The first value when the condition is true, else the second.
 dpmt | greatest(value, other_value) | The greatest of the values.
 dpmt | least(value, other_value) | The least of the values.
sd  t | typeof(value) | The name of the value's type.
sdpmt | abs(number) | The number without its sign.
sdpmt | round(number, digits) | The number, rounded.
sdpmt | floor(number) | The number, rounded down.
sdpmt | ceil(number) | The number, rounded up.
sdpmt | sign(number) | -1, 0 or 1.
sdpmt | sqrt(number) | The square root.
sdpmt | power(number, other_number) | The first number to the power of the second.
 dpmt | ln(number) | The natural logarithm.
 dpmt | mod(number, other_number) | The remainder of a division.
 d    | isnan(number) | Whether the number is NaN.
    t | is_nan(number) | Whether the number is NaN.
sdp t | length(text) | The number of characters.
   m  | char_length(text) | The number of characters.
sdpmt | lower(text) | The text in lower case.
sdpmt | upper(text) | The text in upper case.
sdpmt | trim(text) | The text without spaces at either end.
sdpmt | ltrim(text) | The text without spaces at its start.
sdpmt | rtrim(text) | The text without spaces at its end.
sdpmt | substr(text, start, length) | A part of the text. The first character is 1.
sdpmt | replace(text, part, replacement) | The text with every such part replaced.
sdpmt | concat(text, other_text) | The texts, joined.
sd m  | instr(text, part) | Where the part first is, from 1, or 0.
 dp t | strpos(text, part) | Where the part first is, from 1, or 0.
 dp t | starts_with(text, part) | Whether the text starts with the part.
 dp t | split_part(text, separator, start) | One of the parts between separators, from 1.
 dpmt | lpad(text, length, part) | The text, filled on the left to a length.
 dpmt | regexp_replace(text, pattern, replacement) | The text with what matches replaced.
 d    | regexp_matches(text, pattern) | Whether the regular expression matches anywhere in the text.
  p t | regexp_like(text, pattern) | Whether the regular expression matches anywhere in the text.
 d  t | regexp_extract(text, pattern) | The first match of the regular expression.
  pm  | regexp_substr(text, pattern) | The first match of the regular expression.
 dpm  | md5(text) | The MD5 hash, in hexadecimal.
 dpmt | now() | The current date and time.
sdpmt | date(time) | The date of a time.
s     | datetime(time) | The time as YYYY-MM-DD HH:MM:SS.
s     | julianday(time) | The time as a number of days, for differences.
s     | unixepoch(time) | The time as seconds since 1970.
s     | strftime(format, time) | The time as text.
 d    | strftime(time, format) | The time as text.
 d    | try_strptime(text, format) | The time that the text spells, or NULL.
  p   | to_char(time, format) | The time as text.
  p   | to_date(text, format) | The date that the text spells.
   mt | date_format(time, format) | The time as text.
   m  | str_to_date(text, format) | The time that the text spells, or NULL.
 dp t | date_trunc(unit, time) | The start of the 'day', 'month' or other unit that holds the time.
 dp   | date_part(unit, time) | The 'year', 'hour' or other part of the time.
 d  t | date_diff(unit, time, other_time) | The number of units from the first time to the second.
    t | date_add(unit, length, time) | The time, moved by a number of units.
   m  | datediff(time, other_time) | The days from the second time to the first.
 dp   | age(time, other_time) | The interval from the second time to the first.
 d mt | year(time) | The year of the time.
 d mt | month(time) | The month of the time, from 1.
 d mt | day(time) | The day of the month.
 d mt | hour(time) | The hour of the time.
sd m  | json_valid(text) | Whether the text is JSON.
sd mt | json_extract(text, path) | The part of the JSON at a path, such as '$.name'.
    t | json_extract_scalar(text, path) | The value in the JSON at a path, as text.`;

const ROWS = TABLE.slice(1)
  .split("\n")
  .map((row) => {
    const [engines = "", call = "", help = ""] = row.split(" | ");
    const [name = "", ...parameters] = call.match(/\w+/g)!;
    return { engines, entry: { name, parameters, help } };
  });

export function functionsOf(dialect: DialectName): SqlFunction[] {
  return ROWS.filter(({ engines }) => engines.includes(dialect[0]!)).map(({ entry }) => entry);
}

export function functionNamed(name: string, dialect: DialectName): SqlFunction | undefined {
  return functionsOf(dialect).find((each) => each.name === name.toLowerCase());
}
