// Which one form each column is read in.
import type { EngineError } from "../../engine";
import { ambiguityError, neededOptionError, otherHabitError } from "./errors";
import type { Form } from "./form";
import type { Tally } from "./tally";

export interface Choice {
  readonly form: Form;
  /** Set when the form is only the likeliest, so that no cell has a value until an option is set. */
  readonly needsOption?: EngineError;
}

/** A column of text has no choice. Where one fits forms of several habits, the others may show which is meant. */
export function formChooser(tallies: readonly Tally[], hasSemicolons: boolean): (tally: Tally) => Choice | undefined {
  const habits = new Set(tallies.map(provenHabit));
  // Without semicolons `1.234` has a decimal point, unless some `1,5` casts doubt on it.
  // That may be a list, so it proves nothing.
  const presumesPoint = !hasSemicolons && !habits.has("comma");
  if (!hasSemicolons) habits.delete("comma");
  return (tally) => {
    const rivals = rivalsIn(tally);
    const habitual = rivals.filter(({ habit }) => habit && habits.has(habit));
    const isPresumed = presumesPoint && rivals[0]?.isPresumed && !looksGrouped(tally);
    const forms = isPresumed ? rivals.slice(0, 1) : habitual.length === 1 ? habitual : rivals;
    const [form] = forms;
    if (!form) return undefined;
    const { marked } = tally.scoreOf(form);
    if (form.needs) return { form, needsOption: neededOptionError(tally, form.needs) };
    if (marked && forms.length > 1) return { form, needsOption: ambiguityError(tally, marked, forms) };
    return { form, needsOption: otherHabit(tally, form) };
  };
}

function provenHabit({ leaders }: Tally): Form["habit"] {
  const habit = leaders[0]?.habit;
  return !leaders[0]?.keepsText && leaders.every((form) => form.habit === habit) ? habit : undefined;
}

/** The strictest form that leads, and the first of each other habit that would give the same text another meaning. */
function rivalsIn(tally: Tally): Form[] {
  const { leaders } = tally;
  const [best] = leaders;
  if (!best || !tally.scoreOf(best).marked) return leaders.slice(0, 1);
  const ruledOut = best.habit === "day first" && startsWithDays(tally) ? "year first" : undefined;
  const rivals = leaders.filter(({ family, habit }) => family === best.family && habit && habit !== ruledOut);
  return rivals.filter((form) => form === rivals.find(({ habit }) => habit === form.habit));
}

/** In `27/11/26`, `28/11/26` and `02/12/26` the first part varies most, as days do and years do not. */
function startsWithDays({ examples }: Tally): boolean {
  const dates = [...examples.keys()].map((text) => text.split(/[/ ]/)).filter((parts) => parts.length >= 3);
  const variety = (at: number): number => new Set(dates.map((parts) => parts[at])).size;
  return variety(0) >= Math.max(3, variety(1), variety(2) + 1);
}

/** `12.500` beside `999` may be twelve thousand, since a program that wrote three decimals would write `999.000`. */
function looksGrouped({ examples }: Tally): boolean {
  const texts = [...examples.keys()];
  return texts.some((text) => /\.\d\d0$/.test(text)) && texts.some((text) => /^-?[1-9]\d*$/.test(text));
}

/** A file of a glob that writes `01/14/2026`, where the others have the day first, means its `01/02/2026` so too. */
function otherHabit(tally: Tally, form: Form): EngineError | undefined {
  const examples = [...tally.examples.values()];
  if (!form.habit || examples.every(({ origin }) => origin.label === examples[0]?.origin.label)) return undefined;
  const others = tally.allForms.filter(({ family, habit }) => family === form.family && habit && habit !== form.habit);
  // Only these cells tell the habits apart.
  const telling = examples.filter(({ text }) => form.accepts(text) !== others.some((other) => other.accepts(text)));
  const agreeing = new Set(telling.filter(({ text }) => form.accepts(text)).map(({ origin }) => origin.label));
  const cell = agreeing.size > 0 ? telling.find(({ origin }) => !agreeing.has(origin.label)) : undefined;
  return cell && otherHabitError(tally, cell, form);
}
