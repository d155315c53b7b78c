import { readdirSync, readFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { FileChangeType } from "vscode-languageserver-protocol";
import { CommitRequest, type PreparedChange, reversed } from "../../server/src/protocol/changes";
import { type FormName, FormRequest, type FormValues, SubmitFormRequest } from "../../server/src/protocol/forms";
import { type TemplateAction, TemplateActionRequest } from "../../server/src/protocol/templates";
import { Editor, type EditorOptions } from "../lsp/editor";
import type { TestProject } from "../support/project";

/** The built language server on a project, as the sidebar drives it. */
export class Sidebar {
  private constructor(
    readonly project: TestProject,
    readonly editor: Editor,
  ) {}

  static async start(project: TestProject, options: EditorOptions = {}) {
    return new Sidebar(project, await Editor.start({}, { ...options, root: project.root }));
  }

  get root() {
    return this.editor.uri();
  }

  get connection() {
    return this.editor.connection;
  }

  read(file: string) {
    return readFileSync(this.project.path(file), "utf8");
  }

  /** Every text file, by its path. */
  files() {
    const entries = readdirSync(this.project.root, { recursive: true, withFileTypes: true }).filter((entry) =>
      entry.isFile(),
    );
    const paths = entries.map((entry) =>
      relative(this.project.root, join(entry.parentPath, entry.name)).replaceAll(sep, "/"),
    );
    return Object.fromEntries(
      paths
        .filter((path) => !/^\.dqrule\/|\.sqlite$/.test(path))
        .sort()
        .map((path) => [path, this.read(path)]),
    );
  }

  async write(files: Record<string, string>) {
    this.project.write(files);
    for (const file of Object.keys(files)) await this.editor.reportChange(file, FileChangeType.Created);
  }

  form(form: FormName, values: FormValues = {}) {
    return this.connection.sendRequest(FormRequest, { root: this.root, form, values });
  }

  async field(form: FormName, values: FormValues, name: string) {
    return (await this.form(form, values)).fields.find((field) => field.name === name);
  }

  async submit(form: FormName, values: FormValues) {
    const answer = await this.connection.sendRequest(SubmitFormRequest, { root: this.root, form, values });
    await this.apply(answer.change);
    return answer;
  }

  async act(action: TemplateAction) {
    return this.apply(await this.connection.sendRequest(TemplateActionRequest, { root: this.root, action }));
  }

  async undo(change: PreparedChange) {
    await this.apply(reversed(change));
  }

  async apply<Change extends PreparedChange>(change: Change) {
    await this.connection.sendRequest(CommitRequest, change);
    return change;
  }
}

/** Call it inside `describe`. Gives a function that starts a server, which ends with the test. */
export function useSidebars() {
  const started: Sidebar[] = [];
  afterEach(() => Promise.all(started.splice(0).map(({ editor }) => editor.close())));
  return async (project: TestProject | Promise<TestProject>, options?: EditorOptions) => {
    started.push(await Sidebar.start(await project, options));
    return started.at(-1)!;
  };
}

export const SHOP = `
  CREATE TABLE customers (id INTEGER PRIMARY KEY, email TEXT, zip TEXT, age INTEGER);
  INSERT INTO customers VALUES (1, 'ann@example.com', '007', 31), (2, NULL, '7', -4);
  CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers (id), day TEXT, amount REAL, "Unit Price" REAL);
  INSERT INTO orders VALUES (1, 1, '2026-03-01', 10, 1), (2, 9, '2026-03-01', -7.5, 2), (3, 8, '2026-03-02', -1, -3), (4, 2, '2026-03-02', 30, 4);
  CREATE VIEW paid AS SELECT id, amount FROM orders WHERE amount > 0;`;
