import { RequestType, type TextDocumentPositionParams, type WorkspaceEdit } from "vscode-languageserver-protocol";
import type { Link } from "../ide/actions/link";

/** The SQL of the rule at a place, or of every rule when the place is on a dataset. */
export const ShowSqlRequest = new RequestType<TextDocumentPositionParams, { title: string; sql: string }, void>(
  "dqrule/showSql",
);

export interface LinkChoice extends Omit<Link, "edits"> {
  readonly edit: WorkspaceEdit;
}

/** What the rule at a place can be linked to: the suggested objects, then the best matches in its whole source. */
export const LinkChoicesRequest = new RequestType<TextDocumentPositionParams & { search: string }, LinkChoice[], void>(
  "dqrule/linkChoices",
);
