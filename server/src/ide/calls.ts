import type { Parameter, Template } from "../language/model/types";

/** The argument that a half-typed `template(a, [b, c` has reached. */
export interface OpenCall {
  readonly name: string;
  /** The arguments so far, as written. The last is the one being typed. */
  readonly entries: readonly { readonly name: string | undefined; readonly text: string }[];
  readonly isInList: boolean;
  readonly isInText: boolean;
}

/** Undefined when the text has not reached its `(`, or is past its `)`. */
export function openCall(before: string): OpenCall | undefined {
  const [head, name] = /^\s*([^\s(]+)\s*\(/.exec(before) ?? [];
  if (head === undefined) return undefined;
  const written = [""];
  let isInList = false;
  let isInText = false;
  for (const [token] of before.slice(head.length).matchAll(/'[^']*'?|"[^"]*"?|[^]/g)) {
    if (token === ")") return undefined;
    if (token === "[" || token === "]") isInList = token === "[";
    isInText = /^'[^']*$/.test(token);
    if (token === "," && !isInList) written.push("");
    else written[written.length - 1] += token;
  }
  const entries = written.map((entry) => {
    const [label = "", name] = /^\s*([\p{L}\p{N}_-]+)\s*=/u.exec(entry) ?? [];
    return { name, text: entry.slice(label.length).trim() };
  });
  return { name: name!, entries, isInList, isInText };
}

export function parameterFor(template: Template, index: number, name: string | undefined): Parameter | undefined {
  return name === undefined ? template.parameters[index] : template.parameters.find((each) => each.name === name);
}

/** Columns that are declared after a table are that table's. */
export function tableParameterOf({ parameters }: Template, parameter: Parameter): Parameter | undefined {
  return parameters.slice(0, parameters.indexOf(parameter)).findLast(({ type }) => type === "table");
}

/** The names in `sales."order"`. */
export function namePartsIn(text: string): string[] {
  return [...text.matchAll(/"((?:[^"]|"")*)"|[^."\s]+/g)].map(
    ([bare, quoted]) => quoted?.replaceAll('""', '"') ?? bare,
  );
}
