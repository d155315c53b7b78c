import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as lsp from "vscode-languageserver-protocol";
import { TextDocument } from "vscode-languageserver-textdocument";
import { CommitRequest, RenameOnDiskRequest, reversed } from "../../server/src/protocol/changes";
import { NotebookCellsNotification } from "../../server/src/protocol/notebooks";
import { Editor } from "./editor";

const PARCELS = "dataset parcels\n  file: p.csv\n";
const AT_NAME = PARCELS.replace("parcels", "parcels$0");
const reading = (table: string) => `rule r\n  # é😀\t\\\n  failed_rows: FROM ${table}\n`;

function saved(cells: string[], language = "dqrule"): string {
  const code = cells.map((text) => ({ cell_type: "code", metadata: {}, outputs: [], source: text.split(/(?<=\n)/) }));
  const notebook = {
    cells: [{ cell_type: "markdown", metadata: {}, source: "FROM parcels" }, ...code],
    metadata: { language_info: { name: language } },
  };
  return JSON.stringify(notebook, null, 1).replaceAll("é", "\\u00e9");
}

describe("a rename over the protocol", () => {
  let editor: Editor;
  afterEach(() => editor.close());
  const start = async (files: Record<string, string>) =>
    (editor = await Editor.start({ "p.csv": "sku\na\n", "a.dqrule": PARCELS, ...files }));

  async function open(name: string, texts: string[]) {
    const uri = editor.uri(name);
    const cells = texts.map((_, index) => `${uri.replace(/^file:\/*/, "vscode-notebook-cell:/")}#W${index}`);
    for (const [index, text] of texts.entries()) await editor.type(cells[index], text);
    await editor.connection.sendNotification(NotebookCellsNotification, { notebook: uri, cells });
    return cells;
  }

  async function rename(file: string, marked: string, newName: string) {
    const edit = await editor.connection.sendRequest(lsp.RenameRequest.type, {
      ...(await editor.type(file, marked)),
      newName,
    });
    const changes = edit!.changes!;
    return {
      uris: Object.keys(changes).sort(),
      opened: (name: string) => editor.edited(name, changes[editor.uri(name)]),
      onDisk(name: string) {
        const document = TextDocument.create("", "json", 1, readFileSync(join(editor.root, name), "utf8"));
        return TextDocument.applyEdits(document, changes[editor.uri(name)]);
      },
    };
  }

  it("reaches the cells of closed notebooks, and of open ones as they are typed", async () => {
    await start({
      "n/closed.ipynb": saved(["# First.", reading("PARCELS")]),
      "open.ipynb": saved([reading("parcels")]),
      "python.ipynb": saved([reading("parcels"), '"dqrule"'], "python"),
      "other/project.dqrule": "",
      "other/theirs.ipynb": saved([reading("parcels")]),
    });
    const cells = await open("open.ipynb", ["# Not saved.", reading("Parcels"), "# Last."]);
    const { uris, opened, onDisk } = await rename("a.dqrule", AT_NAME, "day-1");
    assert.deepEqual(uris, [editor.uri("a.dqrule"), editor.uri("n/closed.ipynb"), cells[1]].sort());
    assert.equal(opened(cells[1]), reading('"day-1"'));
    assert.equal(onDisk("n/closed.ipynb"), saved(["# First.", reading('"day-1"')]));

    const found = await editor.connection.sendRequest(lsp.ReferencesRequest.type, {
      ...(await editor.type("a.dqrule", AT_NAME)),
      context: { includeDeclaration: false },
    });
    assert.deepEqual(found!.map(({ uri }) => uri).sort(), [editor.uri("n/closed.ipynb"), cells[1]].sort());
  });

  it("of a cell's own block reaches the cells below, and no other notebook", async () => {
    const texts = (name: string) => [`dataset ${name}\n  file: p.csv\n`, reading(name)];
    await start({ "twin.ipynb": saved(texts("own")) });
    const cells = await open("open.ipynb", texts("own"));
    const { uris, opened } = await rename(cells[0], texts("own$0")[0], "mine");
    assert.deepEqual([uris, cells.map(opened)], [cells, texts("mine")]);
  });

  it("reads the columns of a notebook's dataset, though the search began outside that notebook", async () => {
    const template = "template filled(column: column)\n  expect: ${column} <> sku\n";
    const cell = "dataset own\n  file: p.csv\n  rule r\n    use: filled(sku)\n  rule s\n    expect: skew > 0\n";
    await start({ "t.dqrule": template, "n.ipynb": saved([cell]) });
    await rename("t.dqrule", template.replace("filled", "filled$0"), "full");
    const [uri] = await open("n.ipynb", [cell]);
    const found = await editor.diagnostics(uri, ({ length }) => length > 0);
    assert.deepEqual(
      found.map(({ code }) => code),
      ["unknown-column"],
    );
  });

  describe("as a change on disk", () => {
    const read = (name: string) => readFileSync(join(editor.root, name), "utf8");
    const prepared = async () =>
      editor.connection.sendRequest(RenameOnDiskRequest, {
        ...(await editor.type("a.dqrule", AT_NAME)),
        newName: "boxes",
      });

    it("writes an open file that the project leaves out, and is undone though one file is back already", async () => {
      const files = {
        "b.dqrule": reading("parcels"),
        "node_modules/c.dqrule": reading("parcels").replace("rule r", "rule s"),
      };
      await start(files);
      await editor.type("node_modules/c.dqrule");
      const change = await prepared();
      await editor.connection.sendRequest(CommitRequest, change);
      const all = () => ["a.dqrule", ...Object.keys(files)].map(read);
      const before = [PARCELS, ...Object.values(files)];
      assert.deepEqual(
        all(),
        before.map((text) => text.replace("parcels", "boxes")),
      );
      writeFileSync(join(editor.root, "a.dqrule"), PARCELS);
      await editor.connection.sendRequest(CommitRequest, reversed(change));
      assert.deepEqual(all(), before);
    });

    it("changes nothing when a file is edited before it is made", async () => {
      await start({ "n.ipynb": saved([reading("parcels")]) });
      const change = await prepared();
      writeFileSync(join(editor.root, "n.ipynb"), saved([reading("PARCELS")]));
      await assert.rejects(editor.connection.sendRequest(CommitRequest, change), /n\.ipynb has been edited/);
      assert.equal(read("a.dqrule"), PARCELS);
    });

    it("is undone in a notebook that has been run since, which keeps its outputs", async () => {
      await start({ "n.ipynb": saved([reading("parcels"), "# Other."]) });
      const change = await prepared();
      await editor.connection.sendRequest(CommitRequest, change);
      const ran = (table: string) =>
        saved([reading(table), "# Other."]).replaceAll('"outputs": []', '"execution_count": 1, "outputs": ["boxes"]');
      writeFileSync(join(editor.root, "n.ipynb"), ran("boxes"));
      await editor.connection.sendRequest(CommitRequest, reversed(change));
      assert.deepEqual([read("a.dqrule"), read("n.ipynb")], [PARCELS, ran("parcels")]);
    });

    it("is undone over what an editor saved and has taken back, and over nothing else", async () => {
      await start({ "b.dqrule": reading("parcels") });
      const change = await prepared();
      await editor.connection.sendRequest(CommitRequest, change);
      const back = reversed(change);
      const formatted = `${read("a.dqrule")}\n`;
      const files = back.files.map((file, index) => (index === 0 ? { ...file, saved: formatted } : file));
      writeFileSync(join(editor.root, "a.dqrule"), `${formatted}# Theirs.\n`);
      await assert.rejects(
        editor.connection.sendRequest(CommitRequest, { ...back, files }),
        /a\.dqrule has been edited/,
      );
      writeFileSync(join(editor.root, "a.dqrule"), formatted);
      await editor.connection.sendRequest(CommitRequest, { ...back, files });
      assert.deepEqual([read("a.dqrule"), read("b.dqrule")], [PARCELS, reading("parcels")]);
    });

    const NEWER = [
      ["new.dqrule", reading("boxes").replace("rule r", "rule s"), /line 3 of new\.dqrule uses boxes/],
      ["new.ipynb", saved([reading("BOXES")]), /line 3 of new\.ipynb\/cell 1 uses boxes/],
      ["new.dqrule", PARCELS, /line 1 of new\.dqrule has taken the name parcels/],
    ] as const;
    for (const [file, text, refusal] of NEWER) {
      it(`is not undone when ${refusal.source.replaceAll("\\", "")}`, async () => {
        await start({ "b.dqrule": reading("parcels") });
        const change = await prepared();
        await editor.connection.sendRequest(CommitRequest, change);
        writeFileSync(join(editor.root, file), text);
        await editor.type("a.dqrule");
        // As after Undo in that editor.
        await editor.type("a.dqrule", PARCELS);
        await assert.rejects(editor.connection.sendRequest(CommitRequest, reversed(change)), refusal);
        assert.deepEqual([read("a.dqrule"), read("b.dqrule")], [PARCELS.replace("parcels", "boxes"), reading("boxes")]);
      });
    }

    it("takes in a file whose use is gone only from its editor, so that it is saved first", async () => {
      await start({ "b.dqrule": reading("parcels"), "c.dqrule": "# Other.\n" });
      for (const file of ["b.dqrule", "c.dqrule"]) await editor.type(file, "# Not saved.\n");
      const { files } = await prepared();
      assert.deepEqual(
        files.map(({ before }) => before?.uri),
        [editor.uri("a.dqrule"), editor.uri("b.dqrule")],
      );
    });
  });

  it("is refused when a notebook has the new name, would capture it, or cannot be read", async () => {
    await start({
      "n.ipynb": saved(["dataset vans\n  file: p.csv\n", reading("(WITH boxes AS (SELECT 1) FROM parcels)")]),
    });
    await assert.rejects(rename("a.dqrule", AT_NAME, "vans"), /taken/);
    await assert.rejects(rename("a.dqrule", AT_NAME, "boxes"), /line 3 of n\.ipynb\/cell 2/);
    await editor.changeOnDisk("n.ipynb", `<<<<<<< HEAD\n${saved([reading("parcels")])}`);
    await assert.rejects(rename("a.dqrule", AT_NAME, "fresh"), /n\.ipynb cannot be read: It is not valid JSON/);
  });
});
