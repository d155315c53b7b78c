import { Disposable, Range, ThemeColor, window } from "vscode";
import { isCaution } from "./icons";
import type { TestTree } from "./tree";

/** VS Code's gutter has no icon for a warning or for no data, so such a block gets an amber line. */
export function markWarnings(tree: TestTree): Disposable {
  const line = window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new ThemeColor("dqrule.warningLineBackground"),
    borderColor: new ThemeColor("editorWarning.foreground"),
    borderStyle: "solid",
    borderWidth: "0 0 0 4px",
  });
  const draw = (): void => {
    for (const editor of window.visibleTextEditors) {
      const headers = tree.inFile(editor.document.uri).flatMap(({ item: { range }, node: { last } }) => {
        return range && last && isCaution(last.outcome) && !last.isStale ? new Range(range.start, range.start) : [];
      });
      editor.setDecorations(line, headers);
    }
  };
  return Disposable.from(line, tree.onDidChange(draw), window.onDidChangeVisibleTextEditors(draw));
}
