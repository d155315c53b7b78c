import { randomUUID } from "node:crypto";
import type { CancellationToken } from "vscode-languageserver-protocol";
import {
  RunProgress,
  RunRequest,
  TestFilesRequest,
  type TestNode,
  type TestResult,
} from "../../server/src/protocol/runs";
import { Editor, type EditorOptions } from "../lsp/editor";
import { TestProject } from "../support/project";

export const ORDERS = `
  CREATE TABLE orders (id INTEGER, day TEXT, amount REAL, email TEXT);
  INSERT INTO orders VALUES
    (1, '2026-03-01', 10, 'ann@example.com'), (2, '2026-03-01', -7.5, NULL),
    (3, '2026-03-02', -1, 'secret@example.com'), (4, '2026-03-02', -2, 'NULL'), (5, '2026-03-02', 30, NULL),
    (6, '2026-03-02', 40, 'eve@example.com');
  CREATE TABLE refunds (id INTEGER);`;

export const ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n";

export interface RunOptions {
  date?: string;
  stop?: CancellationToken;
  onResult?: (result: TestResult) => void;
}

/** The built language server on a project, asked what the extension asks. */
export class Tester {
  private constructor(
    readonly project: TestProject,
    public editor: Editor,
  ) {}

  static async start(project: TestProject, options: EditorOptions = {}) {
    return new Tester(project, await Editor.start({}, { ...options, root: project.root }));
  }

  get root() {
    return this.editor.uri();
  }

  get connection() {
    return this.editor.connection;
  }

  async restart() {
    await this.editor.close();
    this.editor = await Editor.start({}, { root: this.project.root });
  }

  /** Every node of the tree, by id. */
  async nodes(): Promise<Record<string, TestNode>> {
    const files = await this.connection.sendRequest(TestFilesRequest, { known: [] });
    const flat = (nodes: readonly TestNode[]): TestNode[] => nodes.flatMap((node) => [node, ...flat(node.children)]);
    return Object.fromEntries(flat(files.flatMap((file) => file.nodes!)).map((node) => [node.id, node]));
  }

  /** With no ids, everything. Results go by id, with `dataset ` before a dataset's own. */
  async run(ids?: string[], { date, stop, onResult }: RunOptions = {}): Promise<Record<string, TestResult>> {
    ids ??= Object.values(await this.nodes()).flatMap(({ id, children }) => (children.length > 0 ? [] : id));
    const results: Record<string, TestResult> = {};
    const token = randomUUID();
    const progress = this.connection.onProgress(RunProgress, token, ({ results: finished }) => {
      for (const result of finished) {
        results[result.kind === "dataset" ? `dataset ${result.id}` : result.id] = result;
        onResult?.(result);
      }
    });
    const params = { root: this.root, ids, date, token };
    await this.connection.sendRequest(RunRequest, params, stop).finally(() => progress.dispose());
    return results;
  }
}

/** Call it inside `describe`. Gives a function that starts a server on `ORDERS`, which ends with the test. */
export function useTesters() {
  const started: Tester[] = [];
  afterEach(() => Promise.all(started.splice(0).map(({ editor }) => editor.close())));
  return async (files: Record<string, string>, options: EditorOptions = {}) => {
    started.push(await Tester.start(await TestProject.onSqlite(ORDERS, files), options));
    return started.at(-1)!;
  };
}
