import { writeParameter } from "../language/model/arguments";
import { holdsSql } from "../language/model/key";
import { functionNamed } from "../language/sql/functions";
import { flatTokens } from "../language/sql/scopes/token-list";
import { isSymbol, type Token } from "../language/sql/tokens";
import { openCall, parameterFor } from "./calls";
import type { FileContext } from "./context";
import { plain } from "./markdown";
import { keyOf, placeAt, rawValue } from "./place";
import { Schema } from "./schema";
import { MACRO_HELP } from "./variables";

export interface Signature {
  readonly name: string;
  readonly parameters: readonly string[];
  /** Past the end when the cursor is on no parameter. */
  readonly active: number;
  /** Markdown. */
  readonly documentation: string | undefined;
}

/** The call that the cursor is inside: of a template, a SQL function or a macro. */
export function signatureAt(context: FileContext, offset: number): Signature | undefined {
  const { path, setting } = placeAt(context.tree, offset);
  if (!setting) return undefined;
  const before = context.tree.text.slice(rawValue(context.tree, setting).start, offset);
  const key = keyOf(path, setting);
  if (key && holdsSql(key)) return sqlSignature(before, Schema.at(context, path).forKey(setting));
  const call = key?.type === "call" ? openCall(before) : undefined;
  const template = call && context.project.templates.get(call.name);
  if (!template) return undefined;
  const { name, parameters, description } = template;
  const active = parameterFor(template, call.entries.length - 1, call.entries.at(-1)!.name);
  return {
    name,
    parameters: parameters.map(writeParameter),
    active: active ? parameters.indexOf(active) : parameters.length,
    documentation: description && plain(description),
  };
}

function sqlSignature(before: string, { dialect }: Schema): Signature | undefined {
  const tokens = flatTokens(before, dialect);
  const open: { callee: Token | undefined; commas: number }[] = [];
  tokens.forEach((token, index) => {
    if (isSymbol(token, "(")) open.push({ callee: tokens[index - 1], commas: 0 });
    else if (isSymbol(token, ")")) open.pop();
    else if (isSymbol(token, ",") && open.length > 0) open.at(-1)!.commas++;
  });
  const { callee, commas = 0 } = open.at(-1) ?? {};
  if (callee?.kind === "variable") {
    const name = callee.text.slice(2);
    const macro = MACRO_HELP.get(name);
    return macro && { name, parameters: macro.takes, active: commas, documentation: macro.help };
  }
  const entry = callee?.kind === "word" ? functionNamed(callee.text, dialect) : undefined;
  return entry && { name: entry.name, parameters: entry.parameters, active: commas, documentation: entry.help };
}
