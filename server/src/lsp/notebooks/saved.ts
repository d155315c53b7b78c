import { applyEdits, findNodeAtLocation, type Node, type ParseError, parseTree } from "jsonc-parser";
import type * as lsp from "vscode-languageserver";
import { TextDocument } from "vscode-languageserver-textdocument";
import { UserError } from "../../base/errors";
import { LineIndex } from "../../base/text/lines";
import type { Location, TextEdit } from "../../base/text/location";
import type { Project } from "../../language/model/types";
import { cellName } from "../detached-view";
import type { OpenProject } from "../open-project";
import { ProjectView } from "../project-view";

const JSON_CHARACTER = /\\u....|\\.|[^]/g;

/** The project with the cells of a notebook that is not open. Places in a cell are given as places in the JSON file. */
export class SavedNotebook extends ProjectView {
  readonly model: Project;
  private readonly lines: LineIndex;
  /** Each cell's source, as the JSON strings that it is saved in. */
  private readonly cells: ReadonlyMap<string, readonly Node[]>;

  /** `path` is relative to the root. Throws a `UserError` when the text is not JSON. */
  constructor(
    private readonly project: OpenProject,
    readonly path: string,
    private readonly json: string,
  ) {
    super(project.root);
    const sources = sourcesIn(json);
    if (!sources) throw new UserError("file", "It is not valid JSON.");
    this.lines = new LineIndex(json);
    this.cells = new Map(sources.map((source, index) => [cellName(path, index), source ? stringsOf(source) : []]));
    const texts = [...this.cells].map(([file, strings]) => [file, strings.map(textOf).join("")] as const);
    this.model = project.edited.overlaid(project.model, new Map(texts));
  }

  uriOf(file: string): lsp.DocumentUri {
    return this.project.uriOf(this.cells.has(file) ? this.path : file);
  }

  override rangeOf(location: Location, model = this.model): lsp.Range {
    const strings = this.cells.get(location.file);
    if (!strings) return super.rangeOf(location, model);
    const start = this.offsetInJson(strings, location.start, location.start === location.end);
    const end = this.offsetInJson(strings, location.end, true);
    return { start: this.lines.positionAt(start), end: this.lines.positionAt(end) };
  }

  override newTextOf(edit: TextEdit): string {
    return this.cells.has(edit.location.file) ? JSON.stringify(edit.text).slice(1, -1) : super.newTextOf(edit);
  }

  /** The file with these edits made in its cells. */
  rewrite(edits: readonly TextEdit[]): { file: string; before: string; after: string } {
    const inJson = edits.map((edit) => this.textEditOf(edit));
    const after = TextDocument.applyEdits(TextDocument.create(this.path, "json", 0, this.json), inJson);
    return { file: this.path, before: this.json, after };
  }

  /** Between two strings, an end belongs to the first and a start to the second. */
  private offsetInJson(strings: readonly Node[], offset: number, isEnd: boolean): number {
    let left = offset;
    for (const node of strings) {
      const { length } = textOf(node);
      if (left < length || (isEnd && left === length)) {
        const characters = this.json.slice(node.offset + 1, node.offset + node.length - 1).match(JSON_CHARACTER) ?? [];
        return node.offset + 1 + characters.slice(0, left).join("").length;
      }
      left -= length;
    }
    throw new RangeError(`${this.path} has no cell that long.`);
  }
}

/** The sources of a notebook's rule cells. Undefined when the text is not JSON. */
function sourcesIn(json: string): (Node | undefined)[] | undefined {
  const errors: ParseError[] = [];
  const root = parseTree(json, errors);
  if (!root || errors.length > 0) return undefined;
  const at = (node: Node, ...path: string[]): unknown => findNodeAtLocation(node, path)?.value;
  // A cell has the notebook's language, unless VS Code has noted another on it.
  const language = at(root, "metadata", "language_info", "name") ?? at(root, "metadata", "kernelspec", "language");
  return (findNodeAtLocation(root, ["cells"])?.children ?? [])
    .filter((cell) => at(cell, "cell_type") === "code")
    .filter((cell) => (at(cell, "metadata", "vscode", "languageId") ?? language) === "dqrule")
    .map((cell) => findNodeAtLocation(cell, ["source"]));
}

/**
 * A notebook as it is saved, with the rule cells' sources of `after`. Its outputs, counts and other cells stay.
 * Undefined when its sources are neither those of `before` nor those of `after`.
 */
export function withSources(saved: string, before: string, after: string): string | undefined {
  const [own, old, wanted] = [saved, before, after].map((json) => sourcesIn(json)?.flatMap((source) => source ?? []));
  const textsOf = (sources: Node[]): string =>
    JSON.stringify(sources.map((each) => stringsOf(each).map(textOf).join("")));
  if (!own || !old || !wanted) return undefined;
  if (textsOf(own) === textsOf(wanted)) return saved;
  if (textsOf(own) !== textsOf(old)) return undefined;
  const edits = own.flatMap(({ offset, length }, index) => {
    const source = wanted[index];
    return source ? { offset, length, content: after.slice(source.offset, source.offset + source.length) } : [];
  });
  return applyEdits(saved, edits);
}

function stringsOf(source: Node): Node[] {
  return (source.children ?? [source]).filter(({ type }) => type === "string");
}

function textOf({ value }: Node): string {
  return String(value);
}
