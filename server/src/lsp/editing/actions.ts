import * as lsp from "vscode-languageserver";
import { UserError } from "../../base/errors";
import type { Diagnostic } from "../../base/text/location";
import { fixesFor, nullFixes } from "../../ide/actions/fixes";
import { canLink, linksFor } from "../../ide/actions/link";
import { datasetAt, rulesAt } from "../../ide/context";
import { Schema } from "../../ide/schema";
import { LinkChoicesRequest, ShowSqlRequest } from "../../protocol/editing";
import { pathAt } from "../../workspace/project";
import type { Editor } from "../editor";
import { answerOn, withCatalogs } from "./context";
import { type Diagnostics, toLspDiagnostic } from "./diagnostics";

const { QuickFix, Refactor, RefactorRewrite } = lsp.CodeActionKind;
const PATIENCE_MS = 20_000;

export function registerActions(editor: Editor, diagnostics: Diagnostics): void {
  answerOn(editor, lsp.CodeActionRequest.type, (editing, _, { textDocument, range, context: asked }) => {
    const { context, view, tree } = editing;
    const start = tree.lines.offsetAt(range.start);
    const end = tree.lines.offsetAt(range.end);
    const lineOf = (offset: number): number => tree.lines.positionAt(offset).line;
    const isApart = ({ location }: Diagnostic): boolean => location.start > end || location.end < start;
    // Those of the whole line, as a cursor anywhere on it should reach them. The ones under the cursor come first.
    const here = diagnostics
      .of(editing)
      .filter(({ location }) => lineOf(location.start) <= range.end.line && range.start.line <= lineOf(location.end))
      .sort((a, b) => Number(isApart(a)) - Number(isApart(b)));
    const fixes = here.flatMap((diagnostic) =>
      fixesFor(context, diagnostic).map(({ title, edits }, index): lsp.CodeAction => ({
        title,
        kind: QuickFix,
        diagnostics: [toLspDiagnostic(view, diagnostic)],
        isPreferred: index === 0 && diagnostic.fixes?.length === 1,
        edit: view.editOf(edits),
      })),
    );

    // A light bulb on every line would be noise, so these wait to be asked for.
    const path =
      asked.triggerKind === lsp.CodeActionTriggerKind.Automatic && !here.some(({ code }) => code === "missing-table")
        ? []
        : pathAt(tree, start);
    const nulls = nullFixes(context, path).map(({ title, edits }) => ({
      title,
      kind: RefactorRewrite,
      edit: view.editOf(edits),
    }));
    const command = (title: string, name: string, isOffered: boolean): lsp.CodeAction[] => {
      const run = lsp.Command.create(title, `dqrule.${name}`, { textDocument, position: range.start });
      return isOffered && editor.client.isExtension ? [lsp.CodeAction.create(title, run, Refactor)] : [];
    };
    const hasSql = rulesAt(context, path).some(({ measure }) => measure && !measure.script);
    const all = [
      ...fixes,
      ...nulls,
      ...command("Link to table or column…", "linkObject", canLink(path)),
      ...command("Show SQL", "showSql", hasSql),
    ];
    return all.filter(
      ({ kind }) => asked.only?.some((wanted) => `${kind}.`.startsWith(`${wanted}.`) || wanted === "") ?? true,
    );
  });

  answerOn(editor, LinkChoicesRequest, async (editing, offset, { search }) => {
    const path = pathAt(editing.tree, offset);
    if (!canLink(path))
      throw new UserError("usage", "Put the cursor in a rule that has SQL of its own, and no column yet.");
    const links = await withCatalogs(editing, PATIENCE_MS, () => linksFor(editing.context, path, search));
    if (links.length === 0 && search === "") {
      const { connection: source, dataset } = Schema.at(editing.context, path);
      const owner = source ?? dataset;
      throw new UserError("no-result", owner ? editing.project.catalogs.whyUnknown(owner) : "This rule has no source.");
    }
    return links.map(({ edits, ...link }) => ({ ...link, edit: editing.view.editOf(edits) }));
  });

  answerOn(editor, ShowSqlRequest, async ({ context, project, tree }, offset) => {
    const path = pathAt(tree, offset);
    const rules = path.length === 1 ? (datasetAt(context, path)?.rules ?? []) : rulesAt(context, path);
    return {
      title: path.map(({ name }) => name?.text).join("."),
      sql: await project.workspace.showSql(context.project, rules),
    };
  });
}
