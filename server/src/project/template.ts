import embedded from "../embedded.json";
import { cached } from "../base/text/groups";
import { listOf } from "../base/text/prose";
import { isNull, readArgument } from "../language/model/arguments";
import { BUILT_IN_PREFIX } from "../language/model/built-in";
import { type Entry, readEntries } from "../language/model/call";
import { type Field, Fields } from "../language/model/fields";
import { Findings } from "../language/model/findings";
import { VARIABLES } from "../language/model/sql";
import { type Parameter, PARAMETER_TYPES, type Template, type TemplateTable } from "../language/model/types";
import { isName } from "../language/model/values";
import { parse } from "../language/syntax/parse";
import type { Block } from "../language/syntax/tree";
import { forDialect, readFields, withoutComments } from "./field";
import { readHeader } from "./header";
import { MEASURE_KEYS } from "./keys";

export interface TemplateDefinition extends Template {
  /** The settings that it hands to its rules. */
  readonly fields: readonly Field[];
}

/** The text of the built-in template files, by the `file` that their locations carry. */
export const BUILT_IN_FILES: ReadonlyMap<string, string> = new Map(
  (embedded.templates as string[][]).map(([path, text]) => [`${BUILT_IN_PREFIX}templates/${path}`, text!]),
);

const BUILT_IN_HOMES: ReadonlyMap<string, string> = new Map(
  [...BUILT_IN_FILES].flatMap(([file, text]) =>
    [...text.matchAll(/^template (\w+)/gm)].map(([, name]) => [name!, file]),
  ),
);
const builtInsByFile = new Map<string, readonly TemplateDefinition[]>();

function builtInsOf(file: string): readonly TemplateDefinition[] {
  return cached(builtInsByFile, file, () =>
    parse(file, BUILT_IN_FILES.get(file)!).blocks.map((block) => readTemplate(block, new Findings(block.errors))),
  );
}

export function builtInTemplate(name: string): TemplateDefinition | undefined {
  const file = BUILT_IN_HOMES.get(name);
  return file === undefined ? undefined : builtInsOf(file).find((template) => template.name === name);
}

export type Templates = TemplateTable<TemplateDefinition>;

/** A project's templates over the built-in ones. A run reads only the built-in files that it uses, to start sooner. */
export function withBuiltIns(own: ReadonlyMap<string, TemplateDefinition>): Templates {
  const get = (name: string): TemplateDefinition | undefined => own.get(name) ?? builtInTemplate(name);
  const keys = (): string[] => [...new Set([...BUILT_IN_HOMES.keys(), ...own.keys()])];
  return { get, keys, has: (name) => get(name) !== undefined, values: () => keys().flatMap((name) => get(name) ?? []) };
}

export function readTemplate(block: Block, findings: Findings): TemplateDefinition {
  const header = readHeader(block, findings);
  const { file } = block.location;
  const entries = block.name ? readEntries(withoutComments(block.signature, true), findings) : undefined;
  const parameters: Parameter[] = [];
  for (const entry of entries ?? []) {
    const parameter = readParameter(entry, parameters, findings);
    if (parameter) parameters.push(parameter);
  }
  const all = readFields(block, "template", findings);
  if (!all.some((field) => field.key.isMeasure)) {
    findings.error(header.location, "missing-measure", `A template needs a measure: ${listOf(MEASURE_KEYS)}.`);
  }
  const fields = new Fields(forDialect(all, undefined), findings);
  return {
    ...header,
    builtIn: file.startsWith(BUILT_IN_PREFIX),
    folder: /(?:^|\/)templates\/(.*)\/[^/]*$/.exec(file)?.[1] ?? "",
    parameters,
    description: fields.text("description"),
    example: fields.text("example"),
    appliesTo: fields.keywords("applies_to") ?? [],
    fields: all.filter((field) => field.key.block === "rule"),
    problems: findings.errors,
  };
}

function readParameter(entry: Entry, earlier: readonly Parameter[], findings: Findings): Parameter | undefined {
  const location = (entry.name ?? entry.value!.source).locate()!;
  const name = entry.name?.text;
  if (name === undefined || !entry.type || !isName(name) || name.startsWith('"')) {
    return findings.error(
      location,
      "bad-parameter",
      `A parameter is written as name: type, with the type ${listOf(PARAMETER_TYPES)}.`,
    );
  }
  const written = entry.type.text.toLowerCase();
  const type = PARAMETER_TYPES.find((candidate) => candidate === written);
  if (!type) return findings.notAmong(entry.type.locate()!, "bad-parameter", written, "a type", PARAMETER_TYPES);
  if (earlier.some((parameter) => parameter.name === name))
    return findings.error(location, "repeated-name", `There are two parameters named "${name}".`);
  if (VARIABLES.includes(name))
    return findings.error(location, "bad-parameter", `\${${name}} is built in. Give the parameter another name.`);
  if (!entry.value) return { name, type, default: undefined, location };
  const fallback = isNull(entry.value.source)
    ? { type: "null" as const, location }
    : readArgument(name, type, entry.value, findings);
  return { name, type, default: fallback, location };
}
