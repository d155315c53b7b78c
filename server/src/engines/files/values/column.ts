import { didYouMean } from "../../../text/names";
import { quoteText } from "../../duckdb/text";
import type { EngineError } from "../../engine";
import { invalid, type ReaderOptions } from "../options";
import { parsedTime, PARTLY_ZONED, standardForm, yearFirstRivals } from "./dates";
import type { Form } from "./form";
import { INTEGER, isTooLongForExact, NUMERAL, roomy, usesDecimalComma, withoutLastZeros } from "./numbers";
import type { Tally, Sighting } from "./tally";
import {
  ambiguityError,
  notWordsError,
  oddCellError,
  otherHabitError,
  partlyZonedError,
  percentError,
  textAgainstDateError,
  unknownFormError,
} from "./errors";
import type { Survey } from "./survey";

/** How SQL sees a column. One whose cells all have a value has a type. Any other is text. */
export interface Column {
  readonly name: string;
  /** SQL for the column, from SQL for a cell's text. */
  read(text: string): string;
  /** Set when DuckDB's CSV reader can be trusted to produce the type itself. */
  readonly nativeType?: string;
  /** What `read` gives may be written differently from the cell. */
  readonly altersText?: boolean;
  /** For a column of text whose cells mostly have a value. `read` writes those as SQL does, which `shape` matches. */
  readonly values?: { readonly type: string; readonly shape: string };
  /** Words such as `n/a` may be among its values. They are not NULL, and yet they do not fill the cell. */
  readonly mayHavePlaceholders?: boolean;
  /** The texts of a sheet's errors. `=` stands for any formula with no result. */
  readonly errors?: readonly string[];
  /** Set when some cell has no value. It names the cell with this text, or the first. */
  oddCell?(text?: string): EngineError;
  /** No cell has a value until an option is set. Then the column will have this type. */
  readonly ambiguity?: { readonly error: EngineError; readonly type: string };
  /** For text with no values: why it cannot be ordered, if it cannot. `bound` is the constant on the other side. */
  orderingError?(bound: string | undefined): EngineError | undefined;
  /** For such text, and for nested values: the error for ordering this cell, which starts with a number. */
  notWords?(text: string): EngineError;
  readonly isNested?: boolean;
}

const ISO_DAY = /^\d{4}-\d\d-\d\d/;

export function typeColumns(survey: Survey, knowsNumbers: boolean): Column[] {
  const names = survey.columns.map(({ name }) => name);
  for (const name of survey.options.types?.keys() ?? []) {
    const isKnown = names.length === 0 || names.some((known) => known.toLowerCase() === name.toLowerCase());
    const hint = isKnown || survey.namesMayBeCells ? "" : didYouMean(name, names);
    if (!isKnown) throw invalid(`types names ${name}, which is not a column.${hint}`);
  }
  const habits = new Set(survey.columns.map(provenHabit));
  // Without semicolons `1.234` has a decimal point, unless some `1,5` casts doubt on it.
  // That may be a list, so it proves nothing.
  const presumesPoint = !survey.hasSemicolons && !habits.delete("comma");
  return survey.columns.map((profile) => {
    const { name } = profile;
    const declared = survey.declaredType(name) ?? (survey.options.all_varchar ? "VARCHAR" : undefined);
    if (declared) {
      const read = (text: string): string => `CAST(${asDeclared(text, declared, survey.options)} AS ${declared})`;
      return { name, read, altersText: true };
    }
    const forms = readingsOf(profile);
    const habitual = forms.filter((form) => form.habit && habits.has(form.habit));
    const isPresumed = presumesPoint && forms[0]?.isPresumed && !looksGrouped(profile);
    const chosen = isPresumed ? forms.slice(0, 1) : habitual.length === 1 ? habitual : forms;
    return typed(profile, chosen, knowsNumbers && !profile.hasNumber);
  });
}

/** Text in the form that a cast takes, from text as the options say it is written. */
function asDeclared(text: string, type: string, options: ReaderOptions): string {
  const format = /^date$/i.test(type)
    ? options.dateformat
    : /^(timestamp|datetime)/i.test(type) && options.timestampformat;
  if (format) return parsedTime(text, [format]);
  if (!/^(u?(tiny|small|big|huge)?int(eger)?|decimal|numeric|double|float|real)\b/i.test(type)) return text;
  return `translate(${text}, ${quoteText((usesDecimalComma(options) ? ",." : ".") + (options.thousands ?? ""))}, '.')`;
}

/** The strictest form that leads, and the first of each other habit that would give the same text another meaning. */
function readingsOf({ leaders, firstMarked, hasNesting }: Tally): Form[] {
  const [best] = leaders;
  if (!best || hasNesting) return [];
  if (!best.habit || !firstMarked.has(best.family)) return [best];
  const rivals = leaders.filter(({ family, habit }) => family === best.family && habit);
  return rivals.filter((form) => form === rivals.find(({ habit }) => habit === form.habit));
}

/** `12.500` beside `999`: what pads the one with zeros would have padded the other. */
function looksGrouped({ sightings }: Tally): boolean {
  const cells = [...sightings.keys()];
  return cells.some((cell) => /\.\d\d0$/.test(cell)) && cells.some((cell) => /^-?[1-9]\d*$/.test(cell));
}

function provenHabit({ leaders }: Tally): Form["habit"] {
  const habit = leaders[0]?.habit;
  return !leaders[0]?.keepsText && leaders.every((form) => form.habit === habit) ? habit : undefined;
}

/** With `isQuoted`, the format says that the cells are text even if they look like numbers. */
function typed(profile: Tally, forms: readonly Form[], isQuoted: boolean): Column {
  const { name, sightings, placeholders, errors } = profile;
  // A bare NULL has no type, and so fits any SQL.
  if (profile.values + placeholders.size + errors.size === 0 && !profile.hasPadding)
    return { name, read: () => "NULL" };
  const [form] = forms;
  const odd = form ? [...sightings.values()].filter(({ value }) => !form.accepts(value)) : [];
  const hasGaps = errors.size > 0 || (form !== undefined && placeholders.size > 0);
  const hasOdd = hasGaps || (form !== undefined && !profile.takesEveryCell(form));
  const text: Column = {
    name,
    read: (cell) => cell,
    errors: [...errors.keys()],
    mayHavePlaceholders: form !== undefined && hasOdd,
    ...(hasOdd && { oddCell: (cell) => oddCellError(profile, odd, cell) }),
  };
  if (!form || form === PARTLY_ZONED) {
    return {
      ...text,
      isNested: profile.hasNesting,
      orderingError: (bound) => orderingError(profile, form, bound),
      notWords: (cell) => notWordsError(profile, cell),
    };
  }

  const digits = profile.digitsIn(form);
  const staysText = form.keepsText || (form.family === "number" && (isQuoted || isTooLongForExact(digits)));
  const error = ambiguityOf(profile, forms) ?? otherHabitIn(profile, form, odd);
  if (error)
    return staysText
      ? { ...text, orderingError: () => error }
      : { ...text, ambiguity: { error, type: form.type(digits) } };

  const isPadded = profile.hasPadding || profile.isSettled;
  const trimmed = (cell: string): string => (isPadded ? `nullif(trim(${cell}, ' \t\u00a0'), '')` : cell);
  const value = (cell: string): string => form.read?.(trimmed(cell)) ?? trimmed(cell);
  if (!hasOdd && !staysText) {
    const type = form.type(digits);
    const nativeType = form.isNative && !isPadded ? type : undefined;
    return {
      name,
      nativeType,
      altersText: form !== INTEGER || isPadded,
      read: (cell) => `CAST(${value(cell)} AS ${type})`,
    };
  }

  // A cell in SQL's own notation has a value in any column, and its digits were counted only if the form took it.
  const type = form.type(
    profile.isSettled || odd.some((cell) => !Number.isNaN(Number(cell.value))) ? roomy(digits) : digits,
  );
  const standard = standardForm(type);
  const inSqlNotation = (cell: string): string => {
    const ofValue = `TRY(CAST(CAST(${value(cell)} AS ${type}) AS VARCHAR))`;
    const rewritten = standard ? ofValue : staysText ? value(cell) : withoutLastZeros(ofValue);
    const isInForm = `regexp_full_match(${trimmed(cell)}, ${quoteText(form.shape())})`;
    return `coalesce(CASE WHEN ${isInForm} THEN ${rewritten} END, CASE WHEN ${trimmed(cell)} IS NOT NULL THEN ${cell} END)`;
  };
  const isAsWritten = form.family === "number" && !form.read && !isPadded && (staysText || form === INTEGER);
  // A sheet often has some dates stored as dates, and others typed as text.
  if (standard && !hasGaps && profile.sawEveryOddCell && odd.every((cell) => standard.accepts(cell.value))) {
    return { name, altersText: true, read: (cell) => `CAST(${inSqlNotation(cell)} AS ${type})` };
  }
  return {
    ...text,
    ...(!isAsWritten && { read: inSqlNotation, altersText: true }),
    values: { type, shape: standard?.shape() ?? NUMERAL },
  };
}

function ambiguityOf(profile: Tally, forms: readonly Form[]): EngineError | undefined {
  const [form] = forms;
  const cells = [...profile.sightings.values()];
  const days = form?.habit === "day first" ? [...profile.sightings.keys()].filter((cell) => form.accepts(cell)) : [];
  const readings = [...forms, ...yearFirstRivals(days)];
  const [, rival] = readings;
  const first = cells.find(({ value }) => value.includes("%")) ?? cells[0];
  if (form?.needs && first) return percentError(profile, first, form.needs);
  const marked = rival && profile.firstMarked.get(rival.family);
  return marked && ambiguityError(profile, marked, readings);
}

/** A file of a glob that writes `01/14/2026`, where the others have the day first, means its `01/02/2026` so too. */
function otherHabitIn(profile: Tally, form: Form, odd: readonly Sighting[]): EngineError | undefined {
  const rivals = profile.allForms.filter(
    ({ family, habit }) => family === form.family && habit && habit !== form.habit,
  );
  const isRival = ({ value }: Sighting): boolean => rivals.some((rival) => rival.accepts(value));
  const proofs = [...profile.sightings.values()].filter((cell) => form.accepts(cell.value) && !isRival(cell));
  const agreeing = new Set(proofs.map(({ origin }) => origin.label));
  const cell = agreeing.size > 0 ? odd.find((each) => isRival(each) && !agreeing.has(each.origin.label)) : undefined;
  return cell && form.habit && form.choice ? otherHabitError(profile, cell, form.choice) : undefined;
}

function orderingError(profile: Tally, form: Form | undefined, bound: string | undefined): EngineError | undefined {
  const [cell] = profile.sightings.values();
  if (!cell || profile.hasNesting) return undefined;
  // As text, such times are in order against a whole day.
  if (form) return bound?.replace(ISO_DAY, "") === "" ? undefined : partlyZonedError(profile, cell);
  if (profile.mostly) return unknownFormError(profile, cell);
  return ISO_DAY.test(bound ?? "") ? textAgainstDateError(profile, cell) : undefined;
}
