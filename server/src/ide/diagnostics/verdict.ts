import type { Diagnostic, Location } from "../../base/text/location";
import type { MappedText } from "../../base/text/mapped";
import { FILE_DIALECT } from "../../dialects";
import type { EngineError } from "../../engines/engine";
import type { Dataset, Rule } from "../../language/model/types";
import { tablesIn } from "../../language/sql/scopes/read";
import { sameName } from "../../language/sql/scopes/resolve";
import { settingNamed } from "../../language/syntax/tree";
import type { Schema } from "../schema";
import { diagnoseEngineError } from "./engine-error";
import { checkNames } from "./names";
import { optionFixes } from "./source";

/** All that follows from an engine's refusal of one statement. */
export function diagnoseVerdict(
  error: EngineError,
  sql: MappedText,
  schema: Schema,
  at: Location,
  rule?: Rule,
): Diagnostic[] {
  const found = diagnoseEngineError(error, sql, schema, (rule && refusedSetting(error, rule)) ?? at);
  if (error.details.suggestedOptions) {
    const fixes = isAboutOwnFile(error, sql, schema.dataset!) ? optionFixes(schema.dataset!.block, error) : undefined;
    return [{ ...found, code: "unreadable-data", fixes }];
  }
  // SQL on files can name only datasets, so a name that is no dataset is surely wrong.
  const unknowns = schema.connection ? [] : checkNames(sql, schema);
  if (found.code === "sql-error" && unknowns.some(({ code }) => code === "unknown-table")) return unknowns;
  // An engine stops at the first name that it does not know.
  return found.code.startsWith("unknown-") ? [found, ...checkNames(sql, schema)] : [found];
}

function refusedSetting({ message }: EngineError, { settings, block, dataset }: Rule): Location | undefined {
  const setting = settingNamed(block, "set") ?? settingNamed(dataset.block, "set");
  return settings.some(({ name }) => message.includes(name)) ? setting?.value.locate() : undefined;
}

/** SQL on files can name other datasets, whose options are not this one's to change. */
function isAboutOwnFile({ details }: EngineError, sql: MappedText, { name, source }: Dataset): boolean {
  if (source?.kind === "file" && details.file === source.path) return true;
  return tablesIn(sql.text, FILE_DIALECT).every(({ names }) => sameName(names.at(-1), name));
}
