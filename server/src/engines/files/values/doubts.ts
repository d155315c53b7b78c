import { quoteText } from "../../duckdb/text";
import { EngineError } from "../../engine";
import { advice, placeText } from "../place";
import type { Form } from "./form";
import type { ColumnProfile, Sighting } from "./profile";

const PLURALS = { number: "numbers", date: "dates", time: "times", boolean: "true and false" };

/** The column holds `n/a` or the like among its numbers or dates. */
export function placeholderDoubt(profile: ColumnProfile, { family }: Form): EngineError {
  const words = [...profile.placeholders.keys()].map(quoteText);
  const [first] = profile.placeholders.values();
  const isFloat = family === "number" && words.every((word) => /^'(nan|[+-]?inf(inity)?)'$/i.test(word));
  const choices = [
    `nullstr=${words.length > 1 ? `[${words.join(", ")}]` : words[0]}`,
    typeOption(profile, isFloat ? "DOUBLE" : "VARCHAR"),
  ];
  // The word is one of our own list, so it is no secret.
  const cause = `column ${profile.name} holds ${PLURALS[family]}, but here it has ${words[0]}.`;
  return new EngineError("sql", `${placeText(first!)}: ${cause}${advice(choices)}`, { suggestedOptions: choices });
}

/** Every value of the column can be read in two ways. */
export function ambiguityDoubt(profile: ColumnProfile, forms: readonly Form[]): EngineError {
  const question =
    forms[0]!.family === "date"
      ? "the day or the month may come first"
      : "the mark may set apart decimals or thousands";
  const choices = [...new Set(forms.map((form) => form.choice!))];
  const cause = (value: string): string => `column ${profile.name} is ambiguous${value}: ${question}.`;
  return doubt(profile.firstMarked!, cause, choices);
}

/** Most values are numbers or dates, but the column is text, which would not compare as they do. */
export function misfitDoubts(profile: ColumnProfile): { ifOrdered?: EngineError; ifMistyped?: EngineError } {
  const family = profile.mostly;
  if (!family || profile.hasNesting) return {};
  const asText = typeOption(profile, "VARCHAR");
  const misfit = profile.misfits.get(family);
  if (!misfit) {
    const choices = [typeOption(profile, "DECIMAL(38, 9)"), asText];
    const message = `Column ${profile.name} is text, because its numbers are in quotes.${advice(choices)}`;
    const error = new EngineError("sql", message, { suggestedOptions: choices });
    return { ifOrdered: error, ifMistyped: error };
  }
  const isCode = /^0\d+$/.test(misfit.value);
  const reason = isCode ? "has a leading zero" : `is not a ${family} like the others`;
  const cause = (value: string): string =>
    `column ${profile.name} is read as text, because this value${value} ${reason}.`;
  const remedy = ` Use TRY_CAST to compare it as ${PLURALS[family]}, or set \`options: ${asText}\` to compare it as text.`;
  const error = doubt(misfit, cause, [asText], remedy);
  return { ifOrdered: isCode ? undefined : error, ifMistyped: error };
}

function typeOption(profile: ColumnProfile, type: string): string {
  return `types={${quoteText(profile.name)}: '${type}'}`;
}

function doubt(
  sighting: Sighting,
  cause: (value: string) => string,
  suggestedOptions: readonly string[],
  remedy = advice(suggestedOptions),
): EngineError {
  const message = (value: string): string => `${placeText(sighting)}: ${cause(value)}${remedy}`;
  const withCells = message(` (${quoteText(sighting.value.slice(0, 100))})`);
  return new EngineError("sql", message(""), { withCells, suggestedOptions });
}
