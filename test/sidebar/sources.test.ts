import assert from "node:assert/strict";
import { GridPageRequest, OpenPreviewRequest } from "../../server/src/protocol/grid";
import { RunProgress, RunRequest } from "../../server/src/protocol/runs";
import * as protocol from "../../server/src/protocol/sources";
import { Relay } from "../engines/relay";
import { until } from "../lsp/editor";
import { describeEngines, type TestDatabase } from "../support/engines";
import { TestProject } from "../support/project";
import { SHOP, type Sidebar, useSidebars } from "./support";

const tablesOf = ({ connection, root }: Sidebar, source = "db") =>
  connection.sendRequest(protocol.TablesRequest, { root, source });

async function preview({ connection, root }: Sidebar, source: string, table: string) {
  await connection.sendRequest(OpenPreviewRequest, { root, source, table, grid: "g" });
  for (;;) {
    const page = await connection.sendRequest(GridPageRequest, {
      grid: "g",
      view: { filters: [] },
      offset: 0,
      limit: 2,
    });
    if (!page.isLoading) return page;
  }
}

function formValues({ spec }: TestDatabase) {
  if ("path" in spec) return { type: spec.type, path: spec.path, name: "db" };
  const { hostname, port, username, pathname } = new URL(spec.url);
  return {
    type: spec.type,
    host: hostname,
    port,
    user: username,
    database: pathname.slice(1),
    password: spec.password,
    name: "db",
  };
}

describe("the Sources view's server", () => {
  const start = useSidebars();
  const csv = { "a.csv": `n,t\n${"1,x\n".repeat(1500)}`, "a.dqrule": "dataset a\n  file: a.csv\n" };

  it("lists connections and files, with columns, keys and a bounded preview", async () => {
    const sidebar = await start(TestProject.onSqlite(SHOP, csv));
    const { connection, root } = sidebar;
    assert.deepEqual(
      (await connection.sendRequest(protocol.SourcesRequest, { root })).map(({ source, place }) => [source, place]),
      [
        ["db", "db.sqlite"],
        ["", undefined],
      ],
    );
    assert.deepEqual(
      (await tablesOf(sidebar)).tables.map(({ name, kind }) => `${kind} ${name}`),
      ["table customers", "table orders", "view paid"],
    );
    const columns = async (source: string, table: string) =>
      (await connection.sendRequest(protocol.ColumnsRequest, { root, source, table })).columns.map((each) => [
        each.column,
        each.kind,
        each.isKey || each.references,
      ]);
    assert.deepEqual(await columns("db", "orders"), [
      ["id", "integer", true],
      ["customer_id", "integer", "customers"],
      ["day", "text", undefined],
      ["amount", "float", undefined],
      ['"Unit Price"', "float", undefined],
    ]);
    assert.deepEqual(await columns("", "a"), [
      ["n", "integer", undefined],
      ["t", "text", undefined],
    ]);
    const { rows, total } = await preview(sidebar, "", "a");
    assert.deepEqual([rows[0], total], [["1", "x"], 1000]);
  });

  it("follows the environment that is chosen", async () => {
    const files = {
      "project.dqrule": "connection db\n  type: sqlite\n  path: ${env:DQ_FILE}\n",
      ".env": "DQ_FILE=none.sqlite",
      ".env.prod": "DQ_FILE=db.sqlite",
    };
    const sidebar = await start(TestProject.onSqlite(SHOP, files));
    const { connection, root } = sidebar;
    assert.match((await tablesOf(sidebar)).problem!.message, /none\.sqlite/);
    await connection.sendRequest(protocol.ChooseEnvironmentRequest, { root, name: "prod" });
    assert.deepEqual(await connection.sendRequest(protocol.EnvironmentsRequest, { root }), {
      root,
      names: ["prod"],
      chosen: "prod",
    });
    assert.equal((await tablesOf(sidebar)).tables.length, 3);
  });

  it("keeps the sole connection the default when a second is added, and adds none that fails its test", async () => {
    const sidebar = await start(
      TestProject.onSqlite(SHOP, { "r.dqrule": "dataset orders\n  rule r\n    expect: id > 0\n" }),
    );
    await assert.rejects(sidebar.submit("connection", { type: "sqlite", path: "missing.sqlite" }), /missing\.sqlite/);
    await sidebar.submit("connection", { type: "duckdb", path: "later.duckdb", test: "false" });
    assert.equal(
      sidebar.read("project.dqrule"),
      "connection db\n  type: sqlite\n  path: db.sqlite\n  default: true\n\nconnection later\n  type: duckdb\n  path: later.duckdb\n",
    );
    assert.equal((await sidebar.project.run()).results[0]!.outcome, "pass");
  });

  it("writes a URL from its parts, and never repeats a pasted one", async () => {
    const sidebar = await start(new TestProject());
    const values = { host: "db.example.com", database: "my shop", user: "a@b", password: "hunter2" };
    const state = await sidebar.form("connection", values);
    assert.ok(!JSON.stringify(state).includes("hunter2"));
    assert.equal(
      state.preview[0]!.text,
      "connection my_shop\n  type: postgres\n  url: postgres://a%40b@db.example.com:5432/my%20shop?sslmode=verify-full",
    );
    const { errors, preview: text } = await sidebar.form("connection", {
      ...values,
      host: "postgres://u:hunter2@h/db",
    });
    assert.deepEqual([errors, text], [["The host is a name or an address alone, such as db.example.com."], []]);
  });

  it("drafts rules for a table and for a data file, which pass", async () => {
    const sidebar = await start(TestProject.onSqlite(SHOP, { "new/My Parcels.csv": "id,kg\n1,2\n2,3\n" }));
    const { connection, root, editor } = sidebar;
    await sidebar.apply(
      await connection.sendRequest(protocol.SuggestRulesRequest, { root, source: "db", table: "customers" }),
    );
    await sidebar.apply(
      await connection.sendRequest(protocol.SuggestRulesRequest, { uri: editor.uri("new/My Parcels.csv") }),
    );
    assert.match(sidebar.read("rules/customers.dqrule"), /use: primary_key\(id\)/);
    const { results, datasets } = await sidebar.project.run();
    assert.equal(datasets.length, 2);
    assert.deepEqual([...new Set(results.map(({ outcome }) => outcome))], ["pass"]);
  });

  it("adds only what is new to the dataset of a table or a file that has one", async () => {
    const mine = "dataset people\n  table: customers\n\n  rule mine\n    use: primary_key(id)\n";
    const sidebar = await start(TestProject.onSqlite(SHOP, { "a.dqrule": mine, "p.csv": "id,kg\n1,2\n2,3\n" }));
    const { connection, root, editor } = sidebar;
    const suggest = async (params: protocol.TableRef | { uri: string }) =>
      (await sidebar.apply(await connection.sendRequest(protocol.SuggestRulesRequest, params))).files.length;
    const [table, file] = [{ root, source: "db", table: "customers" }, { uri: editor.uri("p.csv") }];
    assert.deepEqual(
      [await suggest(table), await suggest(table), await suggest(file), await suggest(file)],
      [1, 0, 1, 0],
    );
    assert.ok(sidebar.read("a.dqrule").startsWith(`${mine}\n  # `));
    assert.equal(sidebar.read("a.dqrule").match(/primary_key/g)?.length, 1);

    const first = sidebar.read("rules/p.dqrule");
    await editor.changeOnDisk("p.csv", "id,kg,city\n1,2,Rome\n2,3,Oslo\n");
    await suggest(file);
    const added = sidebar.read("rules/p.dqrule").slice(first.length);
    assert.match(added, /city/);
    assert.doesNotMatch(added, /kg/);
    const { results, datasets } = await sidebar.project.run();
    assert.deepEqual([datasets.length, ...new Set(results.map(({ outcome }) => outcome))], [2, "pass"]);
  });

  it("adds to a partitioned dataset only what holds on its partition", async () => {
    const rows = Array.from({ length: 300 }, (_, id) => `${id},2026-03-${String(1 + (id % 30)).padStart(2, "0")}\n`);
    const daily = "dataset daily\n  file: d.csv\n  partition: day\n  date: latest\n";
    const sidebar = await start(new TestProject({ "d.csv": `id,day\n${rows.join("")}`, "d.dqrule": daily }));
    const params = { uri: sidebar.editor.uri("d.csv") };
    await sidebar.apply(await sidebar.connection.sendRequest(protocol.SuggestRulesRequest, params));
    const { results } = await sidebar.project.run();
    assert.match(sidebar.read("d.dqrule"), /primary_key\(id\)/);
    assert.deepEqual([...new Set(results.map(({ outcome }) => outcome))], ["pass"]);
  });
});

describeEngines("adding a connection through the form", (database) => {
  const start = useSidebars();

  it("tests it, writes no password, and then lists and previews its tables", async () => {
    await database.createTable("Odd Name", { columns: { id: "integer" }, rows: [[7]] });
    const sidebar = await start(new TestProject());
    const values = formValues(database);
    const { login } = await sidebar.submit("connection", values);
    if (values.password) assert.ok(!sidebar.read("project.dqrule").includes(values.password));
    sidebar.connection.onRequest(
      protocol.PasswordRequest,
      (params) => (assert.deepEqual(params.login, login), { password: values.password! }),
    );
    const { tables, problem } = await tablesOf(sidebar);
    assert.equal(problem, undefined);
    const { table } = tables.find(({ name, table }) => /^odd name$/i.test(name) && table.startsWith('"'))!;
    assert.deepEqual((await preview(sidebar, "db", table)).rows, [["7"]]);
  });
});

describeEngines(
  "passwords from the editor",
  (database) => {
    const start = useSidebars();
    let relay: Relay;
    const RULE = "dataset t\n  rule r\n    expect: id > 0\n";
    const projectAt = (url: string) => `connection db\n  type: postgres\n  url: ${url}\n`;
    const address = () => new URL((database.spec as { url: string }).url);
    const password = () => formValues(database).password!;
    const relayed = () => Object.assign(address(), { port: relay.port }).href;

    before(() => database.createTable("t", { columns: { id: "integer" }, rows: [[1]] }));
    beforeEach(async () => (relay = await new Relay(Number(address().port)).start()));
    afterEach(() => relay.stop());

    async function run({ connection, root }: Sidebar) {
      const messages: string[] = [];
      const progress = connection.onProgress(
        RunProgress,
        "t",
        ({ results }) => void messages.push(...results.map(({ outcome, message }) => `${outcome}: ${message}`)),
      );
      await connection.sendRequest(RunRequest, { root, ids: ["t.r"], token: "t" }).finally(() => progress.dispose());
      return messages[0]!;
    }

    it("asks anew for each host, port, user and database, and never reuses an answer for another", async () => {
      const sidebar = await start(new TestProject({ "project.dqrule": projectAt(address().href), "r.dqrule": RULE }));
      const asked: protocol.Login[] = [];
      const own = {
        host: address().hostname,
        port: Number(address().port),
        user: address().username,
        database: database.name,
      };
      sidebar.connection.onRequest(protocol.PasswordRequest, ({ login }) => {
        asked.push(login);
        return JSON.stringify(login) === JSON.stringify(own) ? { password: password() } : null;
      });
      assert.match(await run(sidebar), /^pass/);
      // Each of these reaches the same server, which would accept the password if it were sent.
      const edits = [
        { port: relay.port },
        { hostname: "localhost" },
        { pathname: "/postgres" },
        { username: "someone" },
      ];
      const logins = [{ port: relay.port }, { host: "localhost" }, { database: "postgres" }, { user: "someone" }];
      for (const [index, edit] of edits.entries()) {
        await sidebar.write({ "project.dqrule": projectAt(Object.assign(address(), edit).href) });
        assert.match(await run(sidebar), /^error: .*needs a password/);
        assert.deepEqual(asked.at(-1), { ...own, ...logins[index] });
      }
      await sidebar.write({ "project.dqrule": projectAt(`${address().href}?port=${relay.port}`) });
      assert.match(await run(sidebar), /^error: .*cannot take the parameter port/);
      assert.ok(!sidebar.editor.logs.join().includes(password()));
    });

    it("says that browsing is in the background, tells of a refusal, and drops a forgotten password", async () => {
      const sidebar = await start(new TestProject({ "project.dqrule": projectAt(address().href), "r.dqrule": RULE }));
      const { connection, root } = sidebar;
      const prompts: boolean[] = [];
      const typed = ["wrong", password()];
      connection.onRequest(protocol.PasswordRequest, ({ inBackground, wasRefused }) =>
        inBackground ? null : (prompts.push(wasRefused), { password: typed.shift()! }),
      );
      assert.equal((await tablesOf(sidebar)).problem!.needs, "password");
      assert.deepEqual(prompts, []);
      assert.match(await run(sidebar), /^pass/);
      assert.deepEqual(prompts, [false, true]);
      assert.equal((await tablesOf(sidebar)).problem, undefined);
      await connection.sendRequest(protocol.RefreshSourcesRequest, { only: { root, source: "db" }, reconnect: true });
      assert.equal((await tablesOf(sidebar)).problem!.needs, "password");
    });

    it("prompts for a run that starts while the background is still being answered", async () => {
      const sidebar = await start(new TestProject({ "project.dqrule": projectAt(relayed()), "r.dqrule": RULE }));
      let release: (() => void) | undefined;
      sidebar.connection.onRequest(protocol.PasswordRequest, async ({ inBackground }) => {
        if (inBackground && !release) await new Promise<void>((resolve) => (release = resolve));
        return inBackground ? null : { password: password() };
      });
      const browsing = tablesOf(sidebar);
      await until(() => release);
      const tried = relay.connections;
      const outcome = run(sidebar);
      await until(() => relay.connections > tried && relay.openLinks === 0);
      release!();
      assert.match(await outcome, /^pass/);
      await browsing;
    });

    it("refuses a connection whose password is wrong", async () => {
      const sidebar = await start(new TestProject());
      await assert.rejects(
        sidebar.submit("connection", { ...formValues(database), password: "wrong" }),
        /refused the password/,
      );
      assert.deepEqual(sidebar.files(), {});
    });

    it("connects to nothing while the workspace is not trusted", async () => {
      const sidebar = await start(new TestProject({ "project.dqrule": projectAt(relayed()), "r.dqrule": RULE }), {
        trusted: false,
      });
      const table = { root: sidebar.root, source: "db", table: "t" };
      assert.equal((await tablesOf(sidebar)).problem!.needs, "trust");
      assert.match((await sidebar.form("rule")).warnings[0]!, /trusted/);
      await assert.rejects(sidebar.form("generate", { rule: "t.r" }), /trusted/);
      await assert.rejects(preview(sidebar, "db", "t"), /trusted/);
      await assert.rejects(sidebar.connection.sendRequest(protocol.SuggestRulesRequest, table), /trusted/);
      await assert.rejects(
        sidebar.submit("connection", { ...formValues(database), name: "other", port: String(relay.port) }),
        /trusted/,
      );
      assert.equal(relay.connections, 0);
    });
  },
  ["postgres"],
);
