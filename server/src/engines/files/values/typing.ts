import { didYouMean } from "../../../text/names";
import { quoteText } from "../../duckdb/text";
import type { EngineError } from "../../engine";
import { invalid, type ReaderOptions } from "../options";
import { ambiguityDoubt, misfitDoubts, placeholderDoubt } from "./doubts";
import type { Form } from "./form";
import { usesDecimalComma } from "./numbers";
import type { ColumnProfile } from "./profile";
import type { Survey } from "./survey";

export interface Doubts {
  /** Thrown at a query that names the column. Under `*` it shows as the text that the file has. */
  readonly ifNamed?: EngineError;
  /** Thrown at a query that would order the column's text. */
  readonly ifOrdered?: EngineError;
  /** Thrown in place of DuckDB's complaint that the column is text. */
  readonly ifMistyped?: EngineError;
  /** The type that the column will most likely have once the doubt is settled. */
  readonly likelyType?: string;
}

export interface TypedColumn extends Doubts {
  readonly name: string;
  /** Set when DuckDB's CSV reader can be trusted to produce the type itself. */
  readonly nativeType?: string;
  /** SQL for the value, from SQL for its text. */
  read(text: string): string;
}

export function typeColumns(survey: Survey, knowsNumbers: boolean): TypedColumn[] {
  const names = survey.columns.map(({ name }) => name);
  for (const name of survey.options.types?.keys() ?? []) {
    const isKnown = names.length === 0 || names.some((known) => known.toLowerCase() === name.toLowerCase());
    if (!isKnown) throw invalid(`types names ${name}, which is not a column.${didYouMean(name, names)}`);
  }
  const readings = survey.columns.map((profile) => readingsOf(profile, knowsNumbers));
  const habits = new Set(readings.map((forms, index) => provenHabit(forms, survey.columns[index]!)));
  // Without semicolons `1.234` has a decimal point, unless some `1,5` casts doubt on it.
  // That may be a list, so it proves nothing.
  const presumesPoint = !survey.hasSemicolons && !habits.delete("comma");
  return survey.columns.map((profile, index) => {
    const { name } = profile;
    const declared = survey.declaredType(name) ?? (survey.options.all_varchar ? "VARCHAR" : undefined);
    if (declared) return { name, read: (text) => `CAST(${asDeclared(text, declared, survey.options)} AS ${declared})` };
    const forms = readings[index]!;
    const habitual = forms.filter((form) => form.habit && habits.has(form.habit));
    const isPresumed = presumesPoint && forms[0]?.isNative;
    return typed(profile, isPresumed ? forms.slice(0, 1) : habitual.length === 1 ? habitual : forms);
  });
}

/** Text in the form that a cast takes, from text as the options say it is written. */
function asDeclared(text: string, type: string, options: ReaderOptions): string {
  const format = /^date$/i.test(type)
    ? options.dateformat
    : /^(timestamp|datetime)/i.test(type) && options.timestampformat;
  if (format) return `strptime(${text}, ${quoteText(format)})`;
  if (!/^(u?(tiny|small|big|huge)?int(eger)?|decimal|numeric|double|float|real)\b/i.test(type)) return text;
  return `translate(${text}, ${quoteText((usesDecimalComma(options) ? ",." : ".") + (options.thousands ?? ""))}, '.')`;
}

/** The strictest form that fits, and any other that would give the same text another meaning. */
function readingsOf(profile: ColumnProfile, knowsNumbers: boolean): Form[] {
  const forms = profile.forms.filter((form) => form.family !== "number" || !knowsNumbers || profile.hasNumber);
  const [best] = forms;
  if (!best || profile.values === 0 || profile.hasNesting) return [];
  const rival = forms.find((form) => form.family === best.family && form.habit !== best.habit && form.habit);
  return best.habit && rival && profile.firstMarked && !best.within?.includes(rival) ? [best, rival] : [best];
}

function provenHabit(forms: readonly Form[], profile: ColumnProfile): Form["habit"] {
  const [form, rival] = forms;
  const fitsAnother = profile.forms.some(({ habit }) => habit !== form?.habit);
  return rival || fitsAnother ? undefined : form?.habit;
}

function typed(profile: ColumnProfile, forms: readonly Form[]): TypedColumn {
  const asText = { name: profile.name, read: (text: string) => text };
  const [form, rival] = forms;
  if (profile.values === 0 && profile.placeholders.size === 0 && !profile.hasPadding) {
    // A bare NULL has no type, and so fits any SQL.
    return { ...asText, read: () => "NULL" };
  }
  if (!form) return { ...asText, ...misfitDoubts(profile) };
  const type = form.type(profile.digitsIn(form));
  if (type === "VARCHAR") return asText;
  if (rival) return { ...asText, likelyType: type, ifNamed: ambiguityDoubt(profile, forms) };
  if (profile.placeholders.size > 0) return { ...asText, likelyType: type, ifNamed: placeholderDoubt(profile, form) };
  return {
    name: profile.name,
    nativeType: form.isNative && !profile.hasPadding ? type : undefined,
    read(text) {
      const trimmed = profile.hasPadding ? `nullif(trim(${text}, ' \t\u00a0'), '')` : text;
      return `CAST(${form.read?.(trimmed) ?? trimmed} AS ${type})`;
    },
  };
}
