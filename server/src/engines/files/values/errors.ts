// The errors for a query that needs a value which the file does not give.
import { quoteText } from "../../duckdb/text";
import { EngineError } from "../../engine";
import { advice, placeText } from "../place";
import type { Form } from "./form";
import type { Tally, Sighting } from "./tally";

const PLURALS = { number: "numbers", date: "dates", time: "times", boolean: "true and false" };

/** For a cell with no value in a column that has values. `text` says which cell; else it is the first. */
export function oddCellError(profile: Tally, odd: readonly Sighting[], text?: string): EngineError {
  const { name, mostly = "number", placeholders, errors } = profile;
  const all = [...odd, ...placeholders.values(), ...errors.values()];
  const cell =
    text === undefined
      ? all[0]
      : (all.find(({ value }) => value === text.trim()) ?? (text.startsWith("=") ? errors.get("=") : undefined));
  const remedy = " Mend the cell, or leave its row out with `where`.";
  if (!cell) {
    const cause = (value: string): string =>
      `column ${name} holds ${PLURALS[mostly]}, but one of its cells${value} has no such value.${remedy}`;
    return question({ value: text ?? "" }, cause, []);
  }
  if ([...errors.values()].includes(cell)) {
    const cause = cell.value.startsWith("=") ? "a formula with no saved result" : `the error ${cell.value}`;
    return question(cell, () => `column ${name} has ${cause}.${remedy}`, []);
  }
  if (!placeholders.has(cell.value)) {
    return question(
      cell,
      (value) =>
        `column ${name} holds ${PLURALS[mostly]}, but this cell${value} is not written like the others.${remedy}`,
      [],
    );
  }
  const words = [...placeholders.keys()].map(quoteText);
  const isFloat = mostly === "number" && words.every((word) => /^'(nan|[+-]?inf(inity)?)'$/i.test(word));
  const choices = [
    `nullstr=${words.length > 1 ? `[${words.join(", ")}]` : words[0]}`,
    typeOption(profile, isFloat ? "DOUBLE" : "VARCHAR"),
  ];
  // The word is one of our own list, so it is no secret.
  return question(
    cell,
    () =>
      `column ${name} holds ${PLURALS[mostly]}, but here it has ${quoteText(cell.value)}.${isFloat ? "" : " As VARCHAR, it would be ordered as text."}`,
    choices,
  );
}

/** Every cell of the column can be read in each of these forms. */
export function ambiguityError({ name }: Tally, cell: Sighting, forms: readonly Form[]): EngineError {
  const isDate = forms.some(({ family }) => family === "date");
  const other = forms.some(({ habit }) => habit === "month first") ? "month" : "year";
  const doubt = isDate ? `the day or the ${other} may come first` : "the mark may set apart decimals or thousands";
  const choices = new Set(forms.flatMap(({ choice }) => choice ?? []));
  return question(cell, (value) => `column ${name} is ambiguous${value}: ${doubt}.`, [...choices]);
}

/** `choice` reads the other files. */
export function otherHabitError({ name, mostly = "number" }: Tally, cell: Sighting, choice: string): EngineError {
  const cause = (value: string): string =>
    `this file writes the ${PLURALS[mostly]} of column ${name} in another way${value} than the others do. Give it a dataset of its own, unless only this cell is wrong.`;
  return question(cell, cause, [choice]);
}

export function percentError({ name }: Tally, cell: Sighting, choices: readonly string[]): EngineError {
  return question(cell, () => `column ${name} holds percentages, and 20% may stand for 20 or for 0.2.`, choices);
}

/** The column is text that would not sort as its cells are meant to. */
export function unknownFormError(profile: Tally, cell: Sighting): EngineError {
  const { name, mostly = "number" } = profile;
  const remedy =
    mostly === "date"
      ? " Give their form in `dateformat`, or have them ordered as text."
      : " It can be ordered only as text.";
  const cause = (value: string): string =>
    `column ${name} looks like ${PLURALS[mostly]}${value}, but in no form that can be read.${remedy}`;
  return question(cell, cause, [typeOption(profile, "VARCHAR")]);
}

export function partlyZonedError(profile: Tally, cell: Sighting): EngineError {
  const cause = `column ${profile.name} has times with and without a zone, which SQL cannot order. As TIMESTAMPTZ, the latter are in UTC.`;
  return question(cell, () => cause, [typeOption(profile, "TIMESTAMPTZ")]);
}

export function textAgainstDateError(profile: Tally, cell: Sighting): EngineError {
  const cause = (value: string): string =>
    `column ${profile.name} is text${value}, so it cannot be ordered against a date. Give the form of its dates in \`dateformat\`, or have it ordered as text.`;
  return question(cell, cause, [typeOption(profile, "VARCHAR")]);
}

export function notWordsError(profile: Tally, text: string): EngineError {
  const cause = (value: string): string =>
    `column ${profile.name} has text that starts with a number${value}, and as text 100 comes before 20. Cast it to the type in which it is to be ordered.`;
  const cell = profile.sightings.get(text.trim()) ?? { value: text };
  const { message, details } = question(cell, cause, profile.hasNesting ? [] : [typeOption(profile, "VARCHAR")]);
  return new EngineError("sql", message, { ...details, isOnlyUnordered: true });
}

export function lostTextError(name: string): EngineError {
  return new EngineError(
    "sql",
    `The text of column ${name} does not get past a GROUP BY, or a subquery that lists its columns. Select or group by \${text(${name})} there, under a name of its own. For the text of its value, write CAST(${name} AS VARCHAR).`,
  );
}

function typeOption(profile: Tally, type: string): string {
  return `types={${quoteText(profile.name)}: '${type}'}`;
}

const shown = (text: string): string => ` (${quoteText(text.slice(0, 100))})`;

/** The place of a cell that was skimmed is not known. */
function question(
  cell: Sighting | Pick<Sighting, "value">,
  cause: (value: string) => string,
  choices: readonly string[],
): EngineError {
  const place = "line" in cell ? `${placeText(cell)}: ` : "The ";
  const message = (value: string): string => place + cause(value) + advice(choices);
  const details = { withCells: message(shown(cell.value)), ...(choices.length > 0 && { suggestedOptions: choices }) };
  return new EngineError("sql", message(""), details);
}
