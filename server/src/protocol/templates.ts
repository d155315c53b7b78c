import { type Location, type Position, RequestType, type TextEdit } from "vscode-languageserver-protocol";
import type { BatchTarget } from "../ide/edits/forms/batch";
import type { Template } from "../language/model/types";
import type { BlockLog } from "../workspace/git/block-log";
import type { PreparedChange } from "./changes";
import type { ProjectRef, RuleEntry } from "./rules";

export interface TemplateRef extends ProjectRef {
  readonly name: string;
}

export interface TemplateEntry extends TemplateRef, Pick<Template, "builtIn" | "folder" | "description"> {
  readonly signature: string;
  readonly ruleCount: number;
  readonly location: Location;
  /** Why no rule can use it. */
  readonly problem?: string;
}

export const TemplatesRequest = new RequestType<
  ProjectRef,
  { templates: TemplateEntry[]; /** The project's own, empty ones too. */ folders: string[] },
  void
>("dqrule/templates");

export interface TemplateDetails extends TemplateEntry {
  readonly file: string;
  readonly parameters: readonly { readonly name: string; readonly type: string; readonly default?: string }[];
  readonly settings: readonly { readonly key: string; readonly value: string }[];
  readonly example?: string;
  /** The application list. */
  readonly rules: readonly RuleEntry[];
  /** The project's templates that are made from it. */
  readonly builtUpon: readonly string[];
}

export const TemplateDetailsRequest = new RequestType<TemplateRef, TemplateDetails, void>("dqrule/templates/details");

/** Null while the workspace is not trusted. */
export const TemplateLogRequest = new RequestType<TemplateRef, BlockLog | null, void>("dqrule/templates/log");

/** Snippet text for a rule in the dataset at a place. Null when that file has no dataset. */
export const RuleSnippetRequest = new RequestType<
  { name: string; uri: string; position: Position },
  TextEdit | null,
  void
>("dqrule/templates/snippet");

export interface TemplateSelection {
  readonly names?: readonly string[];
  readonly folders?: readonly string[];
}

export type TemplateAction =
  | { readonly kind: "rename"; readonly name: string; readonly to: string }
  | ({ readonly kind: "move"; readonly folder: string } & TemplateSelection)
  | ({ readonly kind: "delete" } & TemplateSelection)
  | { readonly kind: "createFolder"; readonly folder: string }
  | { readonly kind: "moveFolder"; readonly folder: string; readonly to: string };

export const TemplateActionRequest = new RequestType<
  ProjectRef & { action: TemplateAction },
  PreparedChange & { /** The rules and templates that use what is deleted. */ users: string[] },
  void
>("dqrule/templates/action");

export type { BatchTarget, BlockLog as TemplateLog };

export const BatchTargetsRequest = new RequestType<TemplateRef, { targets: BatchTarget[]; problems: string[] }, void>(
  "dqrule/templates/targets",
);
