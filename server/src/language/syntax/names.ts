import { NAME_CHARACTERS } from "./parse";

const NOT_IN_A_NAME = new RegExp(`[^${NAME_CHARACTERS}]+`, "gu");

/** Any text as the name of a block. */
export function blockName(text: string): string {
  return text.replace(NOT_IN_A_NAME, "_").replace(/^_+(?=.)|(?<=[^_])_+$/g, "") || "_";
}

export function isBlockName(text: string): boolean {
  return text !== "" && text.replace(NOT_IN_A_NAME, "") === text;
}

export function freeName(wanted: string, isTaken: (name: string) => unknown): string {
  let name = wanted;
  for (let count = 2; isTaken(name); count++) name = `${wanted}_${count}`;
  return name;
}

/** The probe's name in a script's `last_values['python:METRIC:PROBE']`. */
export const PROBE_IN_METRIC = new RegExp(`\\bpython:.*?:([${NAME_CHARACTERS}]+)(?=['"])`, "gu");

/** As `freeName`, and adds the name to those that are taken. */
export function claimName(wanted: string, taken: Set<string | undefined>): string {
  const name = freeName(wanted, (each) => taken.has(each));
  taken.add(name);
  return name;
}
