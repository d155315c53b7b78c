import { UserError } from "../../../base/errors";
import type { Project } from "../../../language/model/types";
import { freeName, isBlockName } from "../../../language/syntax/names";
import type { Knowledge } from "../../context";
import { type Change, newDiagnostics, type Rebuild, textsAfter } from "../change";

/** What the user has typed or chosen, by the name of its field. The others take their defaults. */
export type FormValues = Readonly<Record<string, string | undefined>>;

export interface Choice {
  readonly value: string;
  readonly label?: string;
  readonly group?: string;
}

export interface FormField {
  readonly name: string;
  readonly label: string;
  readonly kind: "text" | "code" | "password" | "choice" | "check";
  readonly value: string;
  readonly isRequired?: boolean;
  /** For text, they are only suggestions. */
  readonly choices?: readonly Choice[];
  readonly placeholder?: string;
  readonly help?: string;
}

export interface FormState {
  readonly title: string;
  readonly action: string;
  readonly fields: readonly FormField[];
  /** The text that will be written. */
  readonly preview: readonly { readonly file: string; readonly text: string }[];
  /** The labels of the required fields that are empty. */
  readonly missing: readonly string[];
  readonly errors: readonly string[];
  readonly warnings: readonly string[];
}

export interface FormContext {
  readonly project: Project;
  readonly rebuild: Rebuild;
  readonly knowledge: Pick<Knowledge, "catalogOf">;
}

export interface Filled {
  readonly state: FormState;
  /** Undefined while the form is incomplete or has errors. */
  readonly change: Change | undefined;
  readonly addsConnection?: { readonly name: string; readonly isTested: boolean };
}

export type FieldOptions = Partial<Pick<FormField, "isRequired" | "choices" | "placeholder" | "help">> & {
  readonly initial?: string;
};

/** A form is a function that asks for its fields in order and makes a change of the answers. It runs again at each key. */
export class Form {
  readonly warnings: string[] = [];
  private readonly fields: FormField[] = [];
  private readonly errors: string[] = [];

  constructor(
    private readonly title: string,
    private readonly action: string,
    readonly values: FormValues,
  ) {}

  text(name: string, label: string, options: FieldOptions = {}): string {
    return this.add("text", name, label, options)
      .replace(/[\r\n]+/g, " ")
      .trim();
  }

  /** Text for a key whose value ends at a comment. */
  plain(name: string, label: string, options: FieldOptions = {}): string {
    const text = this.text(name, label, options);
    if (/(^|\s)#/.test(text)) this.errors.push(`In ${label}, a word cannot start with #, which begins a comment.`);
    return text;
  }

  /** The name of a block. It starts as `wanted`, with a number after it if that is taken. */
  name(label: string, wanted?: string, isTaken: (name: string) => unknown = () => false): string {
    const initial = wanted && freeName(wanted, isTaken);
    const name = this.text("name", label, { initial, isRequired: true });
    if (name !== "" && !isBlockName(name)) this.errors.push("A name has only letters, digits, _ and -.");
    return name;
  }

  code(name: string, label: string, options: FieldOptions = {}): string {
    return this.add("code", name, label, options);
  }

  /** What was typed is not sent back. */
  password(label: string, help: string): void {
    this.fields.push({ kind: "password", name: "password", label, help, value: "" });
  }

  /** A value that is no longer among the choices gives way to the initial one, or else the first. */
  choice(name: string, label: string, choices: readonly Choice[], { initial, ...options }: FieldOptions = {}): string {
    const offered = [this.values[name], initial].find((wanted) => choices.some(({ value }) => value === wanted));
    const value = offered ?? choices[0]?.value ?? "";
    this.fields.push({ ...options, kind: "choice", name, label, choices, value });
    return value;
  }

  check(name: string, label: string, initial: boolean, help?: string): boolean {
    return this.add("check", name, label, { initial: String(initial), help }) === "true";
  }

  /** Tries the change on the project, so that the language's own validation judges what was typed. */
  finish({ project, rebuild }: FormContext, make: () => Change): Filled {
    const { title, action, fields, errors, warnings } = this;
    const missing = fields
      .filter(({ isRequired, value }) => isRequired && value.trim() === "")
      .map(({ label }) => label);
    let change: Change | undefined;
    try {
      if (missing.length + errors.length === 0) change = make();
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      errors.push(error.message);
    }
    const texts = change && textsAfter(project, change);
    for (const { severity, message } of texts ? newDiagnostics(project, rebuild(texts), [...texts.keys()]) : []) {
      (severity === "error" ? errors : warnings).push(message);
    }
    const written = change?.edits.filter(({ text }) => text.trim() !== "") ?? [];
    const preview = written.map(({ location: { file }, text }) => ({
      file,
      text: text.replace(/^\s*\n/, "").trimEnd(),
    }));
    const messages = { errors: [...new Set(errors)], warnings: [...new Set(warnings)] };
    return {
      state: { title, action, fields, preview, missing, ...messages },
      change: errors.length === 0 ? change : undefined,
    };
  }

  private add(
    kind: FormField["kind"],
    name: string,
    label: string,
    { initial = "", ...options }: FieldOptions,
  ): string {
    const value = this.values[name] ?? initial;
    this.fields.push({ ...options, kind, name, label, value });
    return value;
  }
}

export function choicesOf(values: Iterable<string | undefined>): Choice[] {
  return [...new Set(values)].flatMap((value) => (value ? { value } : []));
}
