import { escapePattern } from "../../../dialects/regex/translate";
import { quoteText, textList } from "../../duckdb/text";
import { invalid, type ReaderOptions } from "../options";
import { anyCase, wholeMatch, type Form } from "./form";

const MONTHS = "January February March April May June July August September October November December".split(" ");
const WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(" ");
const names = (words: readonly string[], length?: number): string =>
  words.map((word) => anyCase(word.slice(0, length))).join("|");

const MONTH_NAME = new RegExp(names(MONTHS, 3));
const YEAR = "(?:[1-9]\\d\\d\\d|0[1-9]\\d\\d|00[1-9]\\d|000[1-9])";
const LEAP_YEAR = "(?:\\d\\d(?:0[48]|[2468][048]|[13579][26])|(?:0[48]|[2468][048]|[13579][26])00)";
const MONTH_AND_DAY = "(?:1[0-2]|0?[1-9])-(?:1\\d|2[0-8]|0?[1-9])|(?:1[0-2]|0?[13-9])-(?:29|30)|(?:1[02]|0?[13578])-31";
const DAY = `(?:${YEAR}-(?:${MONTH_AND_DAY})|${LEAP_YEAR}-0?2-29)`;
/** It leaves out rare years, and is quicker to match. */
const USUAL_DAY = `(?:[1-9]\\d\\d\\d-(?:${MONTH_AND_DAY})|0001-01-01|${LEAP_YEAR}-02-29)`;
const MINUTE = "(?:[01]\\d|2[0-3]|\\d):[0-5]\\d";
const SECOND = ":[0-5]\\d(?:\\.\\d{1,9})?";
const OFFSET = "(?:Z|[+-](?:0\\d|1[0-4])(?::?[0-5]\\d)?)";
const CLOCK = `[ T]${MINUTE}(?:${SECOND})?`;
const ZONE = `(?: ?${OFFSET}| UTC)`;

function standard(family: Form["family"], type: string, shape: string, more: Partial<Form> = {}): Form {
  const pattern = shape.replace(DAY, USUAL_DAY);
  return {
    family,
    isNative: true,
    accepts: wholeMatch(shape),
    shape: () => shape,
    pattern: () => pattern,
    type: () => type,
    ...more,
  };
}

const DATE = standard("date", "DATE", DAY);
const TIMESTAMP = standard("date", "TIMESTAMP", `${DAY}(?:${CLOCK})?`, { includes: [DATE] });
const ZONED = standard("date", "TIMESTAMPTZ", DAY + CLOCK + ZONE, {
  isNative: false,
  read: (text) => `replace(replace(replace(${text}, ' +', '+'), ' -', '-'), ' Z', 'Z')`,
});
/** Times with and without a zone stay text, since only the dataset knows the zone of the latter. */
export const PARTLY_ZONED = standard("date", "VARCHAR", `${DAY}(?:${CLOCK}${ZONE}?)?`, {
  isNative: false,
  includes: [DATE, TIMESTAMP, ZONED],
});
const TIME = standard("time", "TIME", `${MINUTE}(?:${SECOND})?`);
const STANDARD_FORMS: readonly Form[] = [
  DATE,
  TIMESTAMP,
  ZONED,
  PARTLY_ZONED,
  TIME,
  standard("time", "INTERVAL", `${MINUTE}|-?\\d{1,6}:[0-5]\\d${SECOND}`, { isNative: false, includes: [TIME] }),
  standard("boolean", "BOOLEAN", names(["true", "false"])),
];

/** The form in which SQL writes values of a type. */
export function standardForm(type: string): Form | undefined {
  return STANDARD_FORMS.find((form) => form.type({ whole: 0, fraction: 0 }) === type);
}

const FIELDS: Readonly<Record<string, string>> = {
  Y: "[1-9]\\d\\d\\d|0001",
  y: "\\d\\d",
  m: "1[0-2]|0?[1-9]",
  b: names(MONTHS, 3),
  B: names(MONTHS),
  d: "3[01]|[12]\\d|0?[1-9]",
  a: names(WEEKDAYS, 3),
  A: names(WEEKDAYS),
  H: "2[0-3]|[01]?\\d",
  I: "1[0-2]|0?[1-9]",
  M: "[0-5]\\d",
  S: "[0-5]\\d",
  g: "\\d{3}",
  f: "\\d{1,6}",
  p: names(["AM", "PM"]),
  z: OFFSET,
};
const CLOCKS = ["%H:%M:%S", "%H:%M", "%I:%M:%S %p", "%I:%M %p", "%H:%M:%S.%f"];
/** Browsers and Java write it before AM and PM. */
const NARROW_SPACE = "\u202f";
const TWO_DIGIT_YEARS_AHEAD = 20;

function patternFor(format: string, field: (code: string, pattern: string) => string): string {
  const spaced = escapePattern(format).replace(" %p", `[ ${NARROW_SPACE}]%p`);
  return spaced.replace(/%-?(.?)/g, (written, code: string) => {
    if (!FIELDS[code])
      throw invalid(`a date format cannot hold ${written}. It takes %${Object.keys(FIELDS).join(" %")}.`);
    return field(code, FIELDS[code]);
  });
}

function isOnCalendar({ Y, y = "00", m, b, B = b, d = "1" }: Record<string, string | undefined> = {}): boolean {
  const month = B ? MONTHS.findIndex((name) => name.toLowerCase().startsWith(B.toLowerCase())) : Number(m ?? 1) - 1;
  return new Date(Date.UTC(Number(Y ?? `20${y}`), month, Number(d))).getUTCDate() === Number(d);
}

/** DuckDB puts every two-digit year between 1969 and 2068. */
function inItsCentury(time: string): string {
  const latest = new Date().getUTCFullYear() + TWO_DIGIT_YEARS_AHEAD;
  return `(${time} + to_years(CAST(100 * floor((${latest} - year(${time})) / 100) AS INTEGER)))`;
}

/** SQL for the time that text in one of these formats stands for. */
export function parsedTime(text: string, formats: readonly string[]): string {
  const spaced = formats.some((format) => format.includes(" %p")) ? `replace(${text}, '${NARROW_SPACE}', ' ')` : text;
  const time = `strptime(${spaced}, ${textList(formats)})`;
  return formats.some((format) => /%-?y/.test(format)) ? inItsCentury(time) : time;
}

/** `format` as strptime has it, with any of `clocks` after it. With `isPadded`, days and months have two digits. */
function formatted(format: string, clocks: readonly string[], more: Partial<Form>, isPadded = false): Form {
  const written = (
    part: string,
    field: (code: string, pattern: string) => string = (_, pattern) => `(?:${pattern})`,
  ): string =>
    patternFor(part, (code, pattern) =>
      field(code, isPadded && part === format ? pattern.replace("0?", "0") : pattern),
    );
  const clock = (): string => (clocks.length > 0 ? `(?: +(?:${clocks.map((each) => written(each)).join("|")}))?` : "");
  const hasDay = /%-?[dmbBYy]/.test(format);
  const hasTime = clocks.length > 0 || /%-?[HI]/.test(format);
  // Most cells lack these, and then the expression need not even be compiled.
  const marks = [...format.replace(/ %p|%-?./g, "")];
  const hasMonthName = /%[bB]/.test(format);
  let regex: RegExp | undefined;
  return {
    family: hasDay ? "date" : "time",
    accepts(text) {
      let from = 0;
      const hasMarks = marks.every((mark) => (from = text.indexOf(mark, from) + 1) > 0);
      if (!hasMarks || (hasMonthName && !MONTH_NAME.test(text))) return false;
      regex ??= new RegExp(`^${written(format, (code, pattern) => `(?<${code}>${pattern})`)}${clock()}$`);
      const match = regex.exec(text);
      return match !== null && isOnCalendar(match.groups);
    },
    shape: () => written(format) + clock(),
    // Every month has these days.
    pattern: () =>
      written(format, (code, all) => `(?:${code === "d" ? `2[0-8]|1\\d|0${isPadded ? "" : "?"}[1-9]` : all})`) +
      clock(),
    type: () => (format.includes("%z") ? "TIMESTAMPTZ" : !hasDay ? "TIME" : hasTime ? "TIMESTAMP" : "DATE"),
    read: (text) => parsedTime(text, [format, ...clocks.map((time) => `${format} ${time}`)]),
    ...more,
  };
}

/** The form for days in this format, then the one for those days with times. */
function dayForms(format: string, habit?: Form["habit"], isAsked = false): Form[] {
  // `1.2.10` is a version.
  const isPadded = !isAsked && format === "%d.%m.%y";
  const more = { choice: `dateformat=${quoteText(format)}`, habit };
  const days = formatted(format, [], more, isPadded);
  return /%-?[HI]/.test(format) ? [days] : [days, formatted(format, CLOCKS, { ...more, includes: [days] }, isPadded)];
}

const UNAMBIGUOUS = [
  ...["%d.%m.%Y", "%d.%m.%y", "%d. %m. %Y", "%Y/%m/%d", "%Y.%m.%d", "%Y.%m.%d.", "%Y. %m. %d.", "%Y-%b-%d"],
  ...["%d %b %Y", "%d %b %y", "%d-%b-%Y", "%d-%b-%y", "%d/%b/%Y", "%d%b%Y", "%b %d %Y", "%b %d, %Y", "%b-%d-%Y"],
  ...["%d %B %Y", "%d-%B-%Y", "%B %d %Y", "%B %d, %Y", "%a, %d %b %Y", "%A, %d %B %Y", "%A, %B %d, %Y"],
];

/** No cell proves that the year is first: `31/02/26` is as likely a mistake among dates that start with the day. */
const YEAR_FIRST_OPTION = {
  cause: "is ambiguous: the day or the year may come first.",
  choices: ["dateformat='%y/%m/%d'", "dateformat='%d/%m/%y'"],
};

const COMMON_FORMS: readonly Form[] = [
  ...["%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y"].flatMap((format) => dayForms(format, "day first")),
  ...["%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y"].flatMap((format) => dayForms(format, "month first")),
  ...dayForms("%y/%m/%d", "year first").map((form) => ({ ...form, needs: YEAR_FIRST_OPTION })),
  ...UNAMBIGUOUS.flatMap((format) => dayForms(format)),
  formatted(
    "%Y-%m-%d",
    CLOCKS.filter((clock) => clock.endsWith("%p")),
    { includes: [DATE] },
  ),
  ...["%I:%M %p", "%I:%M%p", "%I:%M:%S %p"].map((format) => formatted(format, [], {})),
];

/** Text in these is read as dates only when asked: `20-11-05` may be a bank's sort code, and `May-26` a day or a month. */
const ON_REQUEST = [
  ...["%d-%m-%y", "%m-%d-%y", "%y-%m-%d"],
  ...["%b %Y", "%B %Y", "%b-%Y", "%b-%y", "%b %y", "%m/%Y", "%m-%Y", "%m.%Y", "%Y/%m"],
];

/** The formats that are worth asking for: each reads most of these texts, and none reads more. */
export function formatsReading(texts: readonly string[]): string[] {
  const counts = ON_REQUEST.map((format) => texts.filter(formatted(format, CLOCKS, {}).accepts).length);
  return ON_REQUEST.filter((_, at) => counts[at] === Math.max(...counts, 1, texts.length / 2));
}

/** The forms that the options ask for, which come before numbers, and the others. */
export function dateForms({ dateformat, timestampformat }: ReaderOptions): { asked: Form[]; usual: Form[] } {
  const asked = [dateformat, timestampformat].flatMap((format) => (format ? dayForms(format, undefined, true) : []));
  // A format that is not valid is refused even if no cell is tried against it.
  asked.forEach((form) => form.shape());
  const settlesOrder = /%-?d/.test(dateformat ?? "") && /%-?m/.test(dateformat ?? "");
  const common = COMMON_FORMS.filter((form) => !(settlesOrder && form.habit));
  return { asked, usual: [...STANDARD_FORMS, ...common] };
}
