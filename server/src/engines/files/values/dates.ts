import { quoteText, textList } from "../../duckdb/text";
import { invalid, type ReaderOptions } from "../options";
import { anyCase, escapePattern, wholeMatch, type Form } from "./form";

const MONTHS = "January February March April May June July August September October November December".split(" ");
const WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(" ");
const names = (words: readonly string[], length?: number): string =>
  words.map((word) => anyCase(word.slice(0, length))).join("|");

const YEAR = "(?!0000)\\d\\d\\d\\d";
const LEAP_YEAR = "(?:\\d\\d(?:0[48]|[2468][048]|[13579][26])|(?:0[48]|[2468][048]|[13579][26])00)";
const MONTH_AND_DAY = "(?:1[0-2]|0?[1-9])-(?:1\\d|2[0-8]|0?[1-9])|(?:1[0-2]|0?[13-9])-(?:29|30)|(?:1[02]|0?[13578])-31";
const DAY = `(?:${YEAR}-(?:${MONTH_AND_DAY})|${LEAP_YEAR}-0?2-29)`;
const MINUTE = "(?:[01]\\d|2[0-3]|\\d):[0-5]\\d";
const SECOND = ":[0-5]\\d(?:\\.\\d{1,9})?";
const OFFSET = "(?:Z|[+-](?:0\\d|1[0-4])(?::?[0-5]\\d)?)";

function standard(family: Form["family"], type: string, pattern: string, within?: readonly Form[]): Form {
  return { family, isNative: true, within, accepts: wholeMatch(pattern), pattern: () => pattern, type: () => type };
}

const CLOCK = `[ T]${MINUTE}(?:${SECOND})?`;
/** Times with and without a zone stay text, since only the dataset knows the zone of the latter. */
const MIXED = { ...standard("date", "VARCHAR", `${DAY}(?:${CLOCK}(?: ?${OFFSET}| UTC)?)?`), isNative: false };
const TIMESTAMP = standard("date", "TIMESTAMP", `${DAY}(?:${CLOCK})?`, [MIXED]);
const STANDARD_FORMS: readonly Form[] = [
  standard("date", "DATE", DAY, [TIMESTAMP, MIXED]),
  TIMESTAMP,
  {
    ...standard("date", "TIMESTAMPTZ", `${DAY}${CLOCK}(?: ?${OFFSET}| UTC)`, [MIXED]),
    isNative: false,
    read: (text) => `replace(replace(replace(${text}, ' +', '+'), ' -', '-'), ' Z', 'Z')`,
  },
  MIXED,
  standard("time", "TIME", `${MINUTE}(?:${SECOND})?`),
  standard("boolean", "BOOLEAN", names(["true", "false"])),
];

const FIELDS: Readonly<Record<string, string>> = {
  Y: YEAR,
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

function patternFor(format: string, field: (code: string, pattern: string) => string): string {
  return escapePattern(format).replace(/%-?(.?)/g, (written, code: string) => {
    if (!FIELDS[code])
      throw invalid(`a date format cannot hold ${written}. It takes %${Object.keys(FIELDS).join(" %")}.`);
    return field(code, FIELDS[code]);
  });
}

function isOnCalendar({ Y, y = "00", m, b, B = b, d = "1" }: Record<string, string | undefined> = {}): boolean {
  const month = B ? MONTHS.findIndex((name) => name.toLowerCase().startsWith(B.toLowerCase())) : Number(m ?? 1) - 1;
  return new Date(Date.UTC(Number(Y ?? `20${y}`), month, Number(d))).getUTCDate() === Number(d);
}

/** `format` as strptime has it, with any of `clocks` after it. */
function formatted(format: string, clocks: readonly string[], more: Partial<Form>): Form {
  const plain = (part: string): string => patternFor(part, (_, pattern) => `(?:${pattern})`);
  const clock = (): string => (clocks.length > 0 ? `(?: (?:${clocks.map(plain).join("|")}))?` : "");
  const hasTime = clocks.length > 0 || /%-?[HI]/.test(format);
  let regex: RegExp | undefined;
  return {
    family: "date",
    accepts(value) {
      regex ??= new RegExp(`^${patternFor(format, (code, pattern) => `(?<${code}>${pattern})`)}${clock()}$`);
      const match = regex.exec(value);
      return match !== null && isOnCalendar(match.groups);
    },
    // Every month has these days.
    pattern: () => patternFor(format, (code, all) => `(?:${code === "d" ? "2[0-8]|1\\d|0?[1-9]" : all})`) + clock(),
    type: () => (format.includes("%z") ? "TIMESTAMPTZ" : hasTime ? "TIMESTAMP" : "DATE"),
    read: (text) => `strptime(${text}, ${textList([format, ...clocks.map((time) => `${format} ${time}`)])})`,
    ...more,
  };
}

/** The form for days in this format, then the one for those days with times. */
function dayForms(format: string, habit?: Form["habit"]): Form[] {
  const more = { choice: `dateformat=${quoteText(format)}`, habit };
  if (/%-?[HI]/.test(format)) return [formatted(format, [], more)];
  const withTimes = formatted(format, CLOCKS, more);
  return [formatted(format, [], { ...more, within: [withTimes] }), withTimes];
}

const COMMON_FORMS: readonly Form[] = [
  ...["%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y"].flatMap((format) => dayForms(format, "day first")),
  ...["%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y"].flatMap((format) => dayForms(format, "month first")),
  ...["%d.%m.%Y", "%Y/%m/%d", "%d %b %Y", "%d-%b-%Y", "%d-%b-%y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"].flatMap(
    (format) => dayForms(format),
  ),
];

/** The forms that the options ask for, which come before numbers, and the others. */
export function dateForms({ dateformat, timestampformat }: ReaderOptions): { asked: Form[]; usual: Form[] } {
  const asked = [dateformat, timestampformat].flatMap((format) => (format ? dayForms(format) : []));
  asked.forEach((form) => form.pattern({ whole: 0, fraction: 0 }));
  const common = COMMON_FORMS.filter((form) => !(dateformat && form.habit));
  return { asked, usual: [...STANDARD_FORMS, ...common] };
}
