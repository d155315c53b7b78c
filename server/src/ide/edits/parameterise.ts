import { VARIABLES } from "../../language/model/sql";
import type { Rule } from "../../language/model/types";
import { writeName } from "../../language/model/values";
import type { Column, Table } from "../../language/sql/catalog";
import { codeTokens } from "../../language/sql/tokens";
import { blockName, claimName } from "../../language/syntax/names";
import type { Setting } from "../../language/syntax/tree";
import type { Schema } from "../schema";
import { editedText } from "./change";
import { type Liftable, liftableNames } from "./liftable-names";

export interface Parameterised {
  /** `argument` is what the rule passes. */
  readonly parameters: { name: string; type: string; argument: string }[];
  /** The new value of each setting that changes. */
  readonly texts: Map<Setting, string>;
}

/** Turns the tables and columns in a rule's SQL into parameters, so that the engine still reads the same query. */
export function parameterise(rule: Rule, settings: readonly Setting[], schema: Schema): Parameterised {
  // A rule that is judged against its history must keep its series, which goes by the words of its SQL.
  const keepsWords = rule.judging.check !== "numeric";
  const isNarrowed = Boolean(
    rule.dataset.where ?? rule.where ?? (rule.scope === "partition" && rule.dataset.partition),
  );
  const spell = ({ name }: Column): string => (keepsWords ? folded(writeName(name)) : writeName(name));
  const isSameWord = (written: string, { table, column, alias }: Liftable): boolean =>
    !alias &&
    !written.includes(".") &&
    folded(written) === (column ? spell(column) : table && schema.settingName(table));
  const found = settings.map((setting) =>
    liftableNames(setting, schema.forKey(setting), !isNarrowed && !keepsWords).filter(
      (each) => !keepsWords || isSameWord(setting.value.text.slice(each.start, each.end), each),
    ),
  );

  // In a macro's operands, a bare word that is a parameter's name stands for that parameter.
  const variables = settings
    .flatMap(({ value }) => codeTokens(value.text, schema.dialect))
    .filter(({ kind }) => kind === "variable");
  const taken = new Set([...VARIABLES, ...variables.flatMap(({ text }) => text.match(/[\p{L}\p{N}_]+/gu) ?? [])]);
  const isBound = taken.has("column") && rule.column !== undefined;
  const parameters = isBound ? [{ name: "column", type: "column", argument: "${column}" }] : [];
  const names = new Map<Table | Column, string>();
  const lift = (object: Table | Column, wanted: string, type: string, argument: string): void => {
    const plain = blockName(wanted).replace(/^(?=\d)|-/g, "_");
    const name = claimName(plain.toLowerCase(), taken);
    names.set(object, name);
    parameters.push({ name, type, argument });
  };
  const columnsOf = (table: Table | undefined): Column[] =>
    [...new Set(found.flat().flatMap((each) => (each.table === table && each.column) || []))].filter(
      (column) => !names.has(column),
    );

  const own = columnsOf(schema.own);
  for (const column of own)
    lift(column, own.length === 1 && !isBound ? "column" : column.name, "column", spell(column));
  // Columns that are declared after a table are that table's.
  for (const table of new Set(found.flat().flatMap((each) => (!each.column && each.table) || []))) {
    lift(table, table.name, "table", schema.settingName(table));
    for (const column of columnsOf(table)) {
      const wanted = taken.has(column.name) ? `${table.name}_${column.name}` : column.name;
      lift(column, wanted, "column", spell(column));
    }
  }

  const texts = settings.map((setting, index): [Setting, string] => {
    const edits = found[index]!.flatMap(({ start, end, table, column, alias }) => {
      const name = table ? names.get(column ?? table) : "tableName";
      return name === undefined
        ? []
        : { location: { file: "", start, end }, text: `\${${name}}${alias ? ` ${alias}` : ""}` };
    });
    return [setting, editedText(setting.value.text, edits)];
  });
  return { parameters, texts: new Map(texts) };
}

function folded(name: string): string {
  return name.startsWith('"') ? name : name.toLowerCase();
}
