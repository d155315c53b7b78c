import { type DialectName, DIALECTS, type SqlFunction } from "../../dialects";

// The functions that rules use most. Every engine has those with a star, and its descriptor names the others that it has.
const GLOSSARY = `
* count(value) | The number of rows, or of values that are not NULL.
* sum(number) | The sum of the values.
* avg(number) | The mean of the values.
* min(value) | The least value.
* max(value) | The greatest value.
  stddev_samp(number) | The sample standard deviation.
  var_samp(number) | The sample variance.
  median(number) | The middle value.
  quantile_cont(number, fraction) | The value at a fraction of the sorted values, interpolated.
  approx_percentile(number, fraction) | About the value at a fraction of the sorted values.
  approx_count_distinct(value) | About the number of distinct values.
  approx_distinct(value) | About the number of distinct values.
  count_if(condition) | The number of rows where the condition is true.
  bool_and(condition) | Whether the condition is true in every row.
  bool_or(condition) | Whether the condition is true in any row.
  corr(number, other_number) | The correlation of two columns.
  string_agg(text, separator) | The values, joined into one text.
  group_concat(text) | The values, joined with commas.
* row_number() | With OVER: the row's place in its partition, from 1.
* rank() | With OVER: the row's rank, with gaps after ties.
* dense_rank() | With OVER: the row's rank, without gaps.
* lag(value) | With OVER: the value in the row before.
* lead(value) | With OVER: the value in the row after.
* first_value(value) | With OVER: the value in the first row of the window.
* last_value(value) | With OVER: the value in the last row of the window.
* coalesce(value, other_value) | The first value that is not NULL.
* nullif(value, other_value) | NULL when the two are equal, else the first.
  ifnull(value, other_value) | The second value when the first is NULL.
  iif(condition, value, other_value) | The first value when the condition is true, else the second.
  if(condition, value, other_value) | The first value when the condition is true, else the second.
  greatest(value, other_value) | The greatest of the values.
  least(value, other_value) | The least of the values.
  typeof(value) | The name of the value's type.
* abs(number) | The number without its sign.
* round(number, digits) | The number, rounded.
* floor(number) | The number, rounded down.
* ceil(number) | The number, rounded up.
* sign(number) | -1, 0 or 1.
* sqrt(number) | The square root.
* power(number, other_number) | The first number to the power of the second.
  ln(number) | The natural logarithm.
  mod(number, other_number) | The remainder of a division.
  isnan(number) | Whether the number is NaN.
  is_nan(number) | Whether the number is NaN.
  length(text) | The number of characters.
  char_length(text) | The number of characters.
* lower(text) | The text in lower case.
* upper(text) | The text in upper case.
* trim(text) | The text without spaces at either end.
* ltrim(text) | The text without spaces at its start.
* rtrim(text) | The text without spaces at its end.
* substr(text, start, length) | A part of the text. The first character is 1.
* replace(text, part, replacement) | The text with every such part replaced.
* concat(text, other_text) | The texts, joined.
  instr(text, part) | Where the part first is, from 1, or 0.
  strpos(text, part) | Where the part first is, from 1, or 0.
  starts_with(text, part) | Whether the text starts with the part.
  split_part(text, separator, start) | One of the parts between separators, from 1.
  lpad(text, length, part) | The text, filled on the left to a length.
  regexp_replace(text, pattern, replacement) | The text with what matches replaced.
  regexp_matches(text, pattern) | Whether the regular expression matches anywhere in the text.
  regexp_like(text, pattern) | Whether the regular expression matches anywhere in the text.
  regexp_extract(text, pattern) | The first match of the regular expression.
  regexp_substr(text, pattern) | The first match of the regular expression.
  md5(text) | The MD5 hash, in hexadecimal.
  now() | The current date and time.
* date(time) | The date of a time.
  datetime(time) | The time as YYYY-MM-DD HH:MM:SS.
  julianday(time) | The time as a number of days, for differences.
  unixepoch(time) | The time as seconds since 1970.
  strftime(format, time) | The time as text.
  try_strptime(text, format) | The time that the text spells, or NULL.
  to_char(time, format) | The time as text.
  to_date(text, format) | The date that the text spells.
  date_format(time, format) | The time as text.
  str_to_date(text, format) | The time that the text spells, or NULL.
  date_trunc(unit, time) | The start of the 'day', 'month' or other unit that holds the time.
  date_part(unit, time) | The 'year', 'hour' or other part of the time.
  date_diff(unit, time, other_time) | The number of units from the first time to the second.
  date_add(unit, length, time) | The time, moved by a number of units.
  datediff(time, other_time) | The days from the second time to the first.
  age(time, other_time) | The interval from the second time to the first.
  year(time) | The year of the time.
  month(time) | The month of the time, from 1.
  day(time) | The day of the month.
  hour(time) | The hour of the time.
  json_valid(text) | Whether the text is JSON.
  json_extract(text, path) | The part of the JSON at a path, such as '$.name'.
  json_extract_scalar(text, path) | The value in the JSON at a path, as text.`;

const ROWS = GLOSSARY.slice(1)
  .split("\n")
  .map((row) => {
    const [call = "", help = ""] = row.split(" | ");
    const [name = "", ...parameters] = call.match(/\w+/g) ?? [];
    return { isEverywhere: row.startsWith("*"), entry: { name, parameters, help } };
  });

export function functionsOf(dialect: DialectName): SqlFunction[] {
  const { functions } = DIALECTS[dialect];
  const shared = ROWS.filter(({ isEverywhere, entry }) => isEverywhere || functions.includes(entry.name));
  return [...shared.map(({ entry }) => entry), ...functions.filter((each) => typeof each !== "string")];
}

export function functionNamed(name: string, dialect: DialectName): SqlFunction | undefined {
  return functionsOf(dialect).find((each) => each.name === name.toLowerCase());
}
