import { type Location, RequestType, type TextDocumentPositionParams } from "vscode-languageserver-protocol";
import type { Rule } from "../language/model/types";
import type { LastSeen, RuleRef } from "./runs";

export interface ProjectRef {
  /** The URI of its root. */
  readonly root: string;
}

export interface ProjectEntry extends ProjectRef {
  readonly name: string;
  readonly hasFiles: boolean;
}

/** The projects that the sidebar shows: those with rule files, or else the open folders. */
export const ProjectsRequest = new RequestType<object, ProjectEntry[], void>("dqrule/projects");

export interface RuleEntry extends RuleRef, Partial<Pick<Rule, "title" | "description" | "library" | "owner">> {
  readonly location: Location;
  readonly last?: LastSeen;
}

export const RulesRequest = new RequestType<ProjectRef, RuleEntry[], void>("dqrule/rules");

export const RuleAtRequest = new RequestType<TextDocumentPositionParams, RuleRef | null, void>("dqrule/rules/at");
