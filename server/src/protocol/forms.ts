import { RequestType } from "vscode-languageserver-protocol";
import type { FormField, FormState, FormValues } from "../ide/edits/forms/form";
import type { PreparedChange } from "./changes";
import type { Login } from "./sources";

export type { FormField, FormState, FormValues };

export type FormName = "template" | "copy" | "generate" | "rule" | "batch" | "connection";

export interface FormParams {
  readonly root: string;
  readonly form: FormName;
  readonly values: FormValues;
}

export const FormRequest = new RequestType<FormParams, FormState, void>("dqrule/forms/state");

/** With `login`, the form's password is to be kept for it. */
export const SubmitFormRequest = new RequestType<FormParams, { change: PreparedChange; login?: Login }, void>(
  "dqrule/forms/submit",
);
