// The errors for a query that needs a value which the file does not give.
import { quoteText } from "../../duckdb/text";
import { EngineError } from "../../engine";
import type { ReaderOptions } from "../options";
import { advice, adviceDetails, placeText } from "../place";
import { formatsReading } from "./dates";
import type { Form } from "./form";
import type { Example, Tally } from "./tally";

const PLURALS = { number: "numbers", date: "dates", time: "times", boolean: "true and false" };
const MEND = "Mend the cell, or leave its row out with `where`.";

export function oddCellError(tally: Tally, text: string, form?: Form): EngineError {
  const { placeholders, errors } = tally;
  const holds = `holds ${form ? PLURALS[form.family] : "text"}`;
  const error = errors.get(text.startsWith("=") ? "=" : text.trim());
  if (error) {
    const cause = text.startsWith("=") ? "a formula with no saved result" : `the error ${error.text}`;
    return cellError(tally, error, () => `has ${cause}. ${MEND}`);
  }
  const placeholder = placeholders.get(text.trim());
  if (!placeholder) {
    const which = tally.examples.has(text.trim()) ? "this cell" : "one of its cells";
    return cellError(tally, text, (cell) => `${holds}, but ${which}${cell} is not written like the others. ${MEND}`);
  }
  const words = [...placeholders.keys()].map(quoteText);
  const isFloat = form?.family === "number" && words.every((word) => /^'(nan|[+-]?inf(inity)?)'$/i.test(word));
  const nulls = `nullstr=${words.length > 1 ? `[${words.join(", ")}]` : words[0]}`;
  // The word is one of our own list, so it is no secret.
  const cause = `${holds}, but here it has ${quoteText(placeholder.text)}.${isFloat ? "" : " As VARCHAR, it would be ordered as text."}`;
  return cellError(tally, placeholder, () => cause, [nulls, typeOption(tally, isFloat ? "DOUBLE" : "VARCHAR")]);
}

/** Every cell of the column can be read in each of these forms. */
export function ambiguityError(tally: Tally, example: Example, forms: readonly Form[]): EngineError {
  const parts = forms.map(({ habit }) => `the ${habit?.replace(" first", "")}`).join(" or ");
  const alternatives =
    forms[0]?.family === "date" ? `${parts} may come first` : "the mark may set apart decimals or thousands";
  const choices = forms.flatMap(({ choice }) => choice ?? []);
  return cellError(tally, example, (cell) => `is ambiguous${cell}: ${alternatives}.`, choices);
}

/** `form` reads the other files. */
export function otherHabitError(tally: Tally, example: Example, { family, choice }: Form): EngineError {
  const cause = (cell: string): string =>
    `has ${PLURALS[family]} that this file writes in another way${cell} than the others do. Give it a dataset of its own, unless only this cell is wrong.`;
  return cellError(tally, example, cause, choice ? [choice] : []);
}

export function neededOptionError(tally: Tally, { cause, choices }: NonNullable<Form["needs"]>): EngineError {
  const texts = [...tally.examples.keys()];
  return cellError(tally, texts.find((text) => /[%/]/.test(text)) ?? "", () => cause, choices);
}

export function partlyZonedError(tally: Tally): EngineError {
  const [text = ""] = tally.examples.keys();
  const cause = "has times with and without a zone, which SQL cannot order. As TIMESTAMPTZ, the latter are in UTC.";
  return cellError(tally, text, () => cause, [typeOption(tally, "TIMESTAMPTZ")]);
}

/** It offers the date formats that read the column, and for ordering also its text. */
export function unreadError(tally: Tally, text: string, { dateformat }: ReaderOptions, isOrdered = true): EngineError {
  const option = dateformat ? "timestampformat" : "dateformat";
  const formats = formatsReading([...tally.examples.keys()]).map((format) => `${option}=${quoteText(format)}`);
  const order = isOrdered ? " As text (VARCHAR), 100 comes before 20." : "";
  const remedy = formats.length > 0 ? "" : " Give the `dateformat` of dates, or convert it in SQL.";
  const cause = (cell: string): string =>
    `has text${cell} that looks like a number or a date, but is not read as one.${order}${remedy}`;
  const { message, details } = tally.isNested
    ? cellError(tally, text, cause)
    : cellError(tally, text, cause, formats, isOrdered ? typeOption(tally, "VARCHAR") : undefined);
  return new EngineError("sql", message, { ...details, ...(formats.length === 0 && { isOnlyUnordered: true }) });
}

export function textAgainstDateError(tally: Tally, text: string): EngineError {
  const cause = (cell: string): string =>
    `is text${cell}, so it cannot be ordered against a date. Give the form of its dates in \`dateformat\`.`;
  return cellError(tally, text, cause, [], typeOption(tally, "VARCHAR"));
}

export function writtenOtherwiseError(tally: Tally, text: string): EngineError {
  const cause = (cell: string): string =>
    `has a cell${cell} that equals the rule's quoted text as a number, but is written differently. To compare numbers, leave out the quotes. Codes must be read as text.`;
  return cellError(tally, text, cause, [typeOption(tally, "VARCHAR")]);
}

export function sortedByPlaceError(name: string): EngineError {
  return new EngineError("sql", `Name column ${name} in ORDER BY. By its place, its values would be ordered as text.`);
}

export function lostTextError(name: string): EngineError {
  return new EngineError(
    "sql",
    `The text of column ${name} does not get past a GROUP BY, or a subquery that lists its columns. Select or group by \${text(${name})} there, under a name of its own. For the text of its value, write CAST(${name} AS VARCHAR).`,
  );
}

function typeOption({ name }: Tally, type: string): string {
  return `types={${quoteText(name)}: '${type}'}`;
}

/**
 * `cause` gets the cell in brackets, or nothing where cells may not show. A cell that was skimmed has no place.
 * `forTextOrder` is an option that ends the error without mending its cause, so it is offered apart from `remedies`.
 */
function cellError(
  { name, examples }: Tally,
  cell: Example | string,
  cause: (cell: string) => string,
  remedies: readonly string[] = [],
  forTextOrder?: string,
): EngineError {
  const [example, text] = typeof cell === "string" ? [examples.get(cell.trim()), cell] : [cell, cell.text];
  const start = example ? `${placeText(example)}: column` : "The column";
  const choices = forTextOrder ? [...remedies, forTextOrder] : remedies;
  const otherwise = forTextOrder ? ` Only if the order of text is meant, set \`options: ${forTextOrder}\`.` : "";
  const message = (cell: string): string => `${start} ${name} ${cause(cell)}${advice(remedies)}${otherwise}`;
  const withCells = message(` (${quoteText(text.slice(0, 100))})`);
  return new EngineError("sql", message(""), { withCells, ...adviceDetails(choices, example?.origin) });
}
