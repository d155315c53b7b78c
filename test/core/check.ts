import assert from "node:assert/strict";
import { ProjectBuilder } from "../../server/src/project/project";
import { dedent } from "../support/project";

export const CONNECTION = "connection db\n  type: sqlite\n  path: db.sqlite\n";

export function build(files: Record<string, string>, environment = {}) {
  const contents = Object.entries({ "project.dqrule": CONNECTION, ...files });
  return new ProjectBuilder().build(new Map(contents.map(([name, text]) => [name, dedent(text)])), environment);
}

/**
 * The file must have just the diagnostics that it marks. A line of carets stands under each one's place, followed by
 * its severity and a part of its message.
 */
export function checkDiagnostics(marked: string, files: Record<string, string> = {}, file = "rules.dqrule") {
  const lines: string[] = [];
  const expected = [];
  for (const line of dedent(marked).split("\n")) {
    const [, indent, carets, severity, words] = /^( *)(\^+) (error|warning|info): (.*)$/.exec(line) ?? [];
    if (!carets) lines.push(line);
    else
      expected.push({
        line: lines.length - 1,
        from: indent.length,
        to: indent.length + carets.length,
        severity,
        words,
      });
  }
  const project = build({ ...files, [file]: lines.join("\n") });
  const { lines: index } = project.files.get(file)!.tree;
  const actual = project.diagnosticsOf(file).map(({ location, severity, message }, at) => {
    const [start, end] = [index.positionAt(location.start), index.positionAt(location.end)];
    const words = expected[at] && message.includes(expected[at].words) ? expected[at].words : message;
    return { line: start.line, from: start.character, to: end.character, severity, words };
  });
  assert.deepEqual(actual, expected);
  return project;
}
