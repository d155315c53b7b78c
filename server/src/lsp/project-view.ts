import type * as lsp from "vscode-languageserver";
import { URI } from "vscode-uri";
import { cached } from "../base/text/groups";
import { LineIndex } from "../base/text/lines";
import type { Location, TextEdit } from "../base/text/location";
import type { Project } from "../language/model/types";
import { BUILT_IN_SCHEME } from "../protocol/workspace";
import { BUILT_IN_FILES, BUILT_IN_PREFIX } from "../workspace/project";

const builtInLines = new Map<string, LineIndex>();

/** A model, and the conversions from its locations to the editor's. Pass `model` when a location is from an earlier one. */
export abstract class ProjectView {
  abstract readonly model: Project;

  /** `root` is an absolute path. */
  constructor(readonly root: string) {}

  abstract uriOf(file: string): lsp.DocumentUri;

  rangeOf({ file, start, end }: Location, model = this.model): lsp.Range {
    const ofBuiltIn = (): LineIndex => new LineIndex(BUILT_IN_FILES.get(file) ?? "");
    const lines = model.files.get(file)?.tree.lines ?? cached(builtInLines, file, ofBuiltIn);
    return { start: lines.positionAt(start), end: lines.positionAt(end) };
  }

  locationOf(location: Location, model = this.model): lsp.Location {
    return { uri: this.uriOf(location.file), range: this.rangeOf(location, model) };
  }

  /** Every file must exist. */
  editOf(edits: readonly TextEdit[]): lsp.WorkspaceEdit {
    const changes: Record<lsp.DocumentUri, lsp.TextEdit[]> = {};
    for (const edit of edits) (changes[this.uriOf(edit.location.file)] ??= []).push(this.textEditOf(edit));
    return { changes };
  }

  textEditOf(edit: TextEdit): lsp.TextEdit {
    return { range: this.rangeOf(edit.location), newText: this.newTextOf(edit) };
  }

  /** An edit's text, with the line ends of its file. */
  newTextOf({ location, text }: TextEdit): string {
    return this.model.files.get(location.file)?.tree.text.includes("\r\n") ? text.replace(/\r?\n/g, "\r\n") : text;
  }

  protected builtInUri(file: string): lsp.DocumentUri | undefined {
    if (!BUILT_IN_FILES.has(file)) return undefined;
    return URI.from({ scheme: BUILT_IN_SCHEME, path: `/${file.slice(BUILT_IN_PREFIX.length)}` }).toString();
  }
}

export function builtInFileOf(uri: lsp.DocumentUri): string {
  return BUILT_IN_PREFIX + URI.parse(uri).path.slice(1);
}
