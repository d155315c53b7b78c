import assert from "node:assert/strict";
import * as lsp from "vscode-languageserver-protocol";
import { LinkChoicesRequest, ShowSqlRequest } from "../../server/src/protocol/editing";
import { TestProject } from "../support/project";
import { Editor, until } from "./editor";

const rule = (line: string) => `dataset orders\r\n  rule r\r\n    ${line}\r\n`;

describe("editing over the language protocol", () => {
  let editor: Editor;
  before(async () => {
    const { root } = await TestProject.onSqlite("CREATE TABLE orders (id integer PRIMARY KEY, amount real)");
    editor = await Editor.start({ "days.csv": "day,n\n01/05/2026,1\n02/05/2026,2\n" }, { root });
  });
  after(() => editor.close());
  const offered = async (text: string, triggerCharacter?: string) => {
    const context = triggerCharacter
      ? { triggerKind: lsp.CompletionTriggerKind.TriggerCharacter, triggerCharacter }
      : undefined;
    const list = await editor.connection.sendRequest(lsp.CompletionRequest.type, {
      ...(await editor.type("a.dqrule", text)),
      context,
    });
    return (list as lsp.CompletionList | null)?.items ?? [];
  };
  const fixed = async (text: string, code: string, title: RegExp) => {
    const { textDocument } = await editor.type("a.dqrule", text);
    const diagnostics = await editor.diagnostics("a.dqrule", (found) => found.some((each) => each.code === code));
    const params = { textDocument, range: diagnostics[0].range, context: { diagnostics } };
    const actions = async () =>
      (await editor.connection.sendRequest(lsp.CodeActionRequest.type, params)) as lsp.CodeAction[];
    const { edit } = await until(async () => (await actions()).find((each) => title.test(each.title)));
    return editor.edited("a.dqrule", edit!.changes![textDocument.uri]);
  };

  it("marks a misspelt column, keeps the mark while another line is typed, and fixes it", async () => {
    assert.equal(await fixed(rule("expect: amuont > 0"), "unknown-column", /amount/), rule("expect: amount > 0"));
    await editor.type("a.dqrule", `# new\r\n${rule("expect: amuont > 0")}`);
    const [{ range }] = await editor.diagnostics("a.dqrule");
    assert.deepEqual(range, { start: { line: 3, character: 12 }, end: { line: 3, character: 18 } });
    await editor.type("a.dqrule", rule("expect: amount > 0"));
    assert.deepEqual(await editor.diagnostics("a.dqrule"), []);
  });

  it("completes a column with its type, and a template as a snippet", async () => {
    const [, amount] = await offered(rule("expect: $0"));
    assert.deepEqual([amount.label, amount.detail?.toLowerCase()], ["amount", "real"]);
    const template = (await offered(rule("use: no$0"))).find(({ label }) => label === "not_null")!;
    assert.equal(editor.edited("a.dqrule", [template.textEdit as lsp.TextEdit]), rule("use: not_null($1)"));
  });

  it("opens no list at a space or a quote where the next word is anyone's", async () => {
    assert.deepEqual(await offered(rule("expect: amount $0"), " "), []);
    assert.deepEqual(await offered(rule("$0"), " "), []);
    assert.deepEqual(await offered(rule("fail: $0"), " "), []);
    assert.deepEqual(await offered(rule("expect: id = '$0'"), "'"), []);
    assert.equal((await offered(rule("nulls: $0"), " ")).length, 3);
  });

  it("adds the options that a file needs, with the file's own line ends", async () => {
    const text = (options: string) =>
      `dataset days\r\n  file: days.csv\r\n${options}  rule r\r\n    expect: day < \${date}\r\n`;
    const mended = await fixed(text(""), "unreadable-data", /%d\/%m/);
    assert.equal(mended, text("  options: dateformat='%d/%m/%Y'\r\n"));
    assert.equal(
      await fixed(text("  options: nullstr='a,b' # why\r\n"), "unreadable-data", /%d\/%m/),
      text("  options: nullstr='a,b', dateformat='%d/%m/%Y' # why\r\n"),
    );
  });

  it("colours the names that the catalog has", async () => {
    const { textDocument } = await editor.type("a.dqrule", rule("expect: orders.id > nope"));
    const tokens = await editor.connection.sendRequest(lsp.SemanticTokensRequest.type, { textDocument });
    assert.deepEqual(tokens?.data, [2, 12, 6, 0, 0, 0, 7, 2, 1, 0]);
  });

  it("renames in files that are not open, and says why it will not", async () => {
    await editor.changeOnDisk("t.dqrule", "template t\n  expect: true\n");
    const place = await editor.type("a.dqrule", rule("use: t$0"));
    const edit = await editor.connection.sendRequest(lsp.RenameRequest.type, { ...place, newName: "u" });
    assert.deepEqual(Object.keys(edit!.changes!).sort(), [editor.uri("a.dqrule"), editor.uri("t.dqrule")]);
    await assert.rejects(editor.connection.sendRequest(lsp.RenameRequest.type, { ...place, newName: "unique" }), {
      message: "The name unique is taken.",
    });
  });

  it("gives the outline, symbols, signatures and the formatted text", async () => {
    const place = await editor.type("a.dqrule", "Dataset  orders\n\trule r\n\t\tuse:in_range(id,$01)");
    const { connection } = editor;
    const [dataset] = (await connection.sendRequest(lsp.DocumentSymbolRequest.type, place)) as lsp.DocumentSymbol[];
    assert.deepEqual(
      [dataset.name, dataset.children![0].name, dataset.children![0].detail],
      ["orders", "r", "in_range(id,1)"],
    );
    const symbols = await connection.sendRequest(lsp.WorkspaceSymbolRequest.type, { query: "orders.r" });
    assert.deepEqual(
      symbols!.map(({ name }) => name),
      ["r"],
    );
    const { signatures, activeParameter } = (await connection.sendRequest(lsp.SignatureHelpRequest.type, place))!;
    assert.match(
      signatures[0].label.slice(...(signatures[0].parameters![activeParameter!].label as [number, number])),
      /^min: [^,]+$/,
    );
    const edits = await connection.sendRequest(lsp.DocumentFormattingRequest.type, {
      ...place,
      options: { tabSize: 2, insertSpaces: true },
    });
    assert.equal(editor.edited("a.dqrule", edits!), "dataset orders\n  rule r\n    use: in_range(id, 1)\n");
  });

  it("shows a rule's SQL, and what it can be linked to", async () => {
    const place = await editor.type(
      "a.dqrule",
      "rule $0r\n  failed_rows: SELECT * FROM orders WHERE amount < $[yyyy] - $[yyyy]\n",
    );
    const { sql } = await editor.connection.sendRequest(ShowSqlRequest, place);
    assert.match(sql, /-- r: failed rows\nSELECT\s+\*\s+FROM\s+orders\s+WHERE\s+amount < (\d{4}) - \1;/);
    const choices = await editor.connection.sendRequest(LinkChoicesRequest, { ...place, search: "" });
    assert.deepEqual(
      choices.map(({ label, isSuggested }) => [label, isSuggested]),
      [
        ["orders", true],
        ["orders.amount", true],
        ["orders.id", false],
      ],
    );
  });
});
