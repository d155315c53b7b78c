import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import * as lsp from "vscode-languageserver-protocol";
import { Catalogs } from "../../server/src/catalog/catalogs";
import { Sources } from "../../server/src/catalog/sources";
import type { ServerSpec } from "../../server/src/engines/engine";
import { loadProject } from "../../server/src/project/disk/load";
import { TrustGrantedNotification } from "../../server/src/protocol/workspace";
import { Workspace } from "../../server/src/workspace";
import { onSqlite } from "../support/admin";
import { describeEngines } from "../support/engines";
import { TestProject } from "../support/project";
import { Editor, until } from "./editor";

const RULES = "dataset orders\n  rule a\n    expect: $0amuont > 0\n  rule b\n    expect: id > 0\n";
const codes = (wanted: string) => (found: lsp.Diagnostic[]) => found.map(({ code }) => code).join() === wanted;

async function columnsAt(editor: Editor, text = RULES) {
  const list = (await editor.connection.sendRequest(
    lsp.CompletionRequest.type,
    await editor.type("a.dqrule", text),
  )) as lsp.CompletionList;
  return list.items.flatMap(({ kind, label }) => (kind === lsp.CompletionItemKind.Field ? label : [])).join();
}

/** A port in front of a server, that counts its callers, and can turn them away or leave them waiting. */
async function doorTo(url: string) {
  const sockets = new Set<Socket>();
  const target = new URL(url);
  const door = { callers: 0, state: "open" as "open" | "shut" | "silent", url: "", close: () => {} };
  const server = createServer((socket) => {
    door.callers++;
    sockets.add(socket.on("error", () => {}));
    if (door.state === "shut") socket.destroy();
    if (door.state !== "open") return;
    const inner = connect(Number(target.port), target.hostname).on("error", () => socket.destroy());
    sockets.add(inner);
    socket.pipe(inner).pipe(socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  door.url = Object.assign(new URL(url), { port: (server.address() as AddressInfo).port }).href;
  door.close = () => void (server.close(), sockets.forEach((socket) => socket.destroy()));
  return door;
}

describe("the catalog of a database file", () => {
  it("is read again when the file changes, which clears diagnostics with no keystroke", async () => {
    const folder = await TestProject.onSqlite("CREATE TABLE other (id integer)");
    const editor = await Editor.start({}, { root: folder.root });
    try {
      await editor.type("a.dqrule", RULES);
      await editor.diagnostics("a.dqrule", codes("unknown-table"));
      await onSqlite(folder.path("db.sqlite"), "CREATE TABLE orders (id integer, amuont real)");
      await editor.reportChange("db.sqlite", lsp.FileChangeType.Changed);
      await editor.diagnostics("a.dqrule", codes(""));
    } finally {
      await editor.close();
    }
  });

  it("is looked past for a table that is newer than it, and is never used by a run", async () => {
    const folder = await TestProject.onSqlite("CREATE TABLE old (id integer); INSERT INTO old VALUES (1)", {
      "a.dqrule": "dataset fresh\n  rule r\n    use: not_null(id)\n",
      "b.dqrule": "dataset old\n  rule r\n    use: not_null(added)\n",
    });
    const project = loadProject(folder.root);
    await Workspace.during({ root: folder.root }, async (workspace) => {
      const codesIn = async (file: string) => (await workspace.check(project, [file])).map(({ code }) => code);
      assert.deepEqual(await codesIn("a.dqrule"), ["unknown-table"]);
      await onSqlite(folder.path("db.sqlite"), "CREATE TABLE fresh (id integer); ALTER TABLE old ADD added integer");
      assert.deepEqual(await codesIn("a.dqrule"), []);
      const { results } = await workspace.run(project, { selection: { rules: ["old"] }, record: false });
      assert.deepEqual(
        results.map(({ outcome, failed }) => [outcome, failed]),
        [["fail", 1]],
      );
    });
  });
});

describeEngines(
  "the catalog of a server",
  (database) => {
    let door: Awaited<ReturnType<typeof doorTo>>;
    let folder: TestProject;
    let editor: Editor | undefined;
    before(() => database.createTable("orders", { columns: { id: "integer", amount: "float" } }));
    beforeEach(async () => {
      door = await doorTo((database.spec as ServerSpec).url);
      folder = new TestProject({
        "project.dqrule": database.connection("db", { url: door.url }),
        "a.dqrule": RULES.replace("$0", ""),
      });
    });
    afterEach(async () => {
      door.close();
      await editor?.close();
      editor = undefined;
    });

    it("is not asked for until the workspace is trusted", async () => {
      editor = await Editor.start({ "b.dqrule": "oops\n" }, { root: folder.root, trusted: false });
      await editor.type("project.dqrule");
      assert.equal(await columnsAt(editor), "");
      // A closed file is reported on in the round that would have connected.
      await editor.diagnostics("b.dqrule", codes("unexpected-line"));
      assert.equal(await columnsAt(editor), "");
      assert.deepEqual([door.callers, existsSync(folder.path(".dqrule"))], [0, false]);
      await editor.connection.sendNotification(TrustGrantedNotification);
      await editor.diagnostics("a.dqrule", codes("unknown-column"));
    });

    it("gives one diagnostic while the server is down, serves from the cache, and recovers by itself", async () => {
      const first = await folder.start(["check"]).ended;
      assert.match(first.stdout, /amuont/);
      door.state = "shut";
      editor = await Editor.start({}, { root: folder.root });
      assert.equal(await columnsAt(editor), "id,amount");
      await editor.diagnostics("project.dqrule", codes("connection"));
      await editor.diagnostics("a.dqrule", codes("unknown-column"));
      door.state = "open";
      await editor.diagnostics("project.dqrule", codes(""));
    });

    it("does not hold up typing while the server says nothing", async () => {
      door.state = "silent";
      editor = await Editor.start({}, { root: folder.root });
      await editor.type("a.dqrule");
      await until(() => door.callers);
      assert.equal(await columnsAt(editor, `${RULES}    wran: > 0\n`), "");
      await editor.diagnostics("a.dqrule", codes("unknown-key"));
      assert.equal(door.callers, 1);
    });

    it("is never asked for at an address that is not saved", async () => {
      const other = await doorTo(door.url);
      try {
        editor = await Editor.start({ "b.dqrule": "oops\n" }, { root: folder.root });
        const text = database.connection("db", { url: other.url });
        await editor.type("project.dqrule", text);
        await editor.diagnostics("b.dqrule", codes("unexpected-line"));
        assert.deepEqual([await columnsAt(editor), other.callers], ["", 0]);
        await editor.changeOnDisk("project.dqrule", text);
        await editor.diagnostics("a.dqrule", codes("unknown-column"));
      } finally {
        other.close();
      }
    });

    it("waits twice as long after each failure, and not at all after a refresh", async () => {
      door.state = "shut";
      const project = loadProject(folder.root);
      const sources = new Sources({ root: folder.root });
      const catalogs = new Catalogs(sources);
      const realNow = Date.now;
      const start = realNow();
      const isTriedAt = async (seconds: number) => {
        Date.now = () => start + seconds * 1000;
        const before = door.callers;
        await catalogs.load(project, project.defaultConnection!);
        return door.callers > before;
      };
      try {
        const tried = [];
        for (let second = 0; second <= 14; second++) if (await isTriedAt(second)) tried.push(second);
        assert.deepEqual(tried, [0, 2, 6, 14]);
        catalogs.refresh();
        assert.ok(await isTriedAt(14));
      } finally {
        Date.now = realNow;
        catalogs.close();
        await sources.close();
      }
    });

    it("takes a damaged cache for none", async () => {
      await folder.start(["check"]).ended;
      assert.equal(folder.cli(["check", "--offline"]).status, 2);
      const [name] = readdirSync(folder.path(".dqrule/catalog"));
      folder.write({
        [`.dqrule/catalog/${name}`]: '{"version":1,"catalog":{"defaultSchemas":[],"tables":[{"name":1}]}}',
      });
      assert.equal(folder.cli(["check", "--offline"]).status, 0);
    });
  },
  ["postgres"],
);
