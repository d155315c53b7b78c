import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { matching } from "../../client/src/templates/search";
import { RunRequest } from "../../server/src/protocol/runs";
import {
  RuleSnippetRequest,
  TemplateDetailsRequest,
  TemplateLogRequest,
  TemplatesRequest,
} from "../../server/src/protocol/templates";
import { dedent, TestProject } from "../support/project";
import { SHOP, useSidebars } from "./support";

const ABOVE =
  "template above(column: column, limit: number = 0)\n  description: Above a limit.\n  expect: ${column} > ${limit}\n";
const RULES =
  "dataset orders\n  owner: sales\n\n  rule paid\n    use: above(amount)\n\n  rule keys\n    each: id, customer_id\n    use: sane(${column})\n";
const FILES = {
  "templates/money/above.dqrule": ABOVE,
  "templates/misc.dqrule":
    "# Shared.\n\n# Never negative.\ntemplate sane(column: column)\n  use: above(${column}, -1)\n\ntemplate idle\n  metric: count(*)\n",
  "rules/orders.dqrule": RULES,
};

describe("managing templates", () => {
  const start = useSidebars();
  const shop = (files: Record<string, string> = {}, options = {}) =>
    start(TestProject.onSqlite(SHOP, { ...FILES, ...files }), options);

  it("lists them with their folders, and each one's rules with their last outcomes", async () => {
    const { connection, root } = await shop({ "templates/empty/deep/.gitkeep": "" });
    const { templates, folders } = await connection.sendRequest(TemplatesRequest, { root });
    assert.deepEqual(folders, ["empty", "empty/deep", "money"]);
    const own = templates
      .filter(({ builtIn }) => !builtIn)
      .map(({ name, folder, ruleCount }) => [name, folder, ruleCount]);
    assert.deepEqual(own, [
      ["sane", "", 2],
      ["idle", "", 0],
      ["above", "money", 3],
    ]);

    await connection.sendRequest(RunRequest, { root, ids: ["orders.paid"], token: "t" });
    const details = await connection.sendRequest(TemplateDetailsRequest, { root, name: "above" });
    assert.deepEqual(details.parameters, [
      { name: "column", type: "column" },
      { name: "limit", type: "number", default: "0" },
    ]);
    assert.deepEqual(details.builtUpon, ["sane"]);
    assert.deepEqual(
      details.rules.map(({ id, last, location }) => [id, last?.summary, location.range.start.line]),
      [
        ["orders.paid", "2 of 4 rows", 3],
        ["orders.keys.id", undefined, 6],
        ["orders.keys.customer_id", undefined, 6],
      ],
    );
  });

  it("logs who changed one template and how, through moves, renames and commits", async () => {
    const sidebar = await shop();
    const git = (...args: string[]) =>
      execFileSync("git", ["-c", "commit.gpgsign=false", ...args], { cwd: sidebar.project.root });
    const commit = (author: string, subject: string) =>
      git("-c", `user.name=${author}`, "-c", "user.email=a@example.com", "commit", "-qam", subject);
    git("init", "-q");
    git("add", ".");
    commit("First", "Add templates");
    await sidebar.write({ "templates/misc.dqrule": FILES["templates/misc.dqrule"].replace("-1", "-2") });
    commit("Second", "Allow -1");
    const log = async (name: string) =>
      (await sidebar.connection.sendRequest(TemplateLogRequest, { root: sidebar.root, name }))!;

    assert.deepEqual(
      (await log("idle")).commits.map(({ author }) => author),
      ["First"],
    );
    await sidebar.act({ kind: "move", names: ["sane"], folder: "money" });
    const { commits, hasUncommittedChanges } = await log("sane");
    assert.deepEqual(
      commits.map(({ author, subject }) => `${author}: ${subject}`),
      ["Second: Allow -1", "First: Add templates"],
    );
    assert.equal(
      commits[0]!.patch,
      " template sane(column: column)\n-  use: above(${column}, -1)\n+  use: above(${column}, -2)",
    );
    assert.ok(hasUncommittedChanges);

    const subjects = async (name: string) => (await log(name)).commits.map(({ subject }) => subject);
    git("add", ".");
    commit("Third", "Move it");
    await sidebar.act({ kind: "rename", name: "sane", to: "plausible" });
    assert.deepEqual(await subjects("plausible"), ["Move it", "Allow -1", "Add templates"]);
    git("add", ".");
    commit("Fourth", "Rename it");
    assert.deepEqual(await subjects("plausible"), ["Rename it", "Move it", "Allow -1", "Add templates"]);
    assert.equal(
      (await log("plausible")).commits[0]!.patch,
      "-template sane(column: column)\n+template plausible(column: column)\n   use: above(${column}, -2)",
    );
    await sidebar.act({ kind: "moveFolder", folder: "money", to: "cash" });
    git("add", ".");
    commit("Fifth", "Rename the folder");
    assert.deepEqual(await subjects("above"), ["Rename the folder", "Add templates"]);
  });

  it("finds templates by the words that people use", async () => {
    const { connection, root } = await shop();
    const { templates } = await connection.sendRequest(TemplatesRequest, { root });
    const WANTED = {
      regex: ["matches", "not_matches"],
      duplicate: ["unique", "primary_key", "no_duplicate_rows", "duplicate_count"],
      Unique: ["unique", "primary_key", "no_duplicate_rows"],
      "money limit": ["above"],
    };
    for (const [search, names] of Object.entries(WANTED)) {
      const found = matching(templates, search).map(({ name }) => name);
      assert.deepEqual(
        [...names, "positive"].filter((name) => found.includes(name)),
        names,
        search,
      );
    }
  });

  it("runs no git in an untrusted workspace", async () => {
    const { connection, root } = await shop({}, { trusted: false });
    assert.equal(await connection.sendRequest(TemplateLogRequest, { root, name: "above" }), null);
  });

  it("writes a rule after the one at the cursor, with a threshold where the template needs one", async () => {
    const { connection, editor } = await shop();
    const insert = async (name: string, marked: string) => {
      const { textDocument, position } = await editor.type("rules/orders.dqrule", marked);
      const edit = await connection.sendRequest(RuleSnippetRequest, { name, uri: textDocument.uri, position });
      return edit && editor.edited("rules/orders.dqrule", [edit]);
    };
    assert.equal(
      await insert("accepted_values", "dataset orders\n\trule a\n\t\texpect: $0id > 0\n\trule b\n\t\texpect: id > 1\n"),
      "dataset orders\n\trule a\n\t\texpect: id > 0\n\n\trule ${3:accepted_values}\n\t\tuse: accepted_values(${1:column}, [${2:values}])\n\trule b\n\t\texpect: id > 1\n",
    );
    assert.equal(
      await insert("idle", "dataset orders$0"),
      "dataset orders\n\n  rule ${2:idle}\n    use: idle\n    fail: ${1:> 0}",
    );
    assert.equal(await insert("idle", "# nothing$0\n"), null);
  });

  it("creates one through the form, which offers only the methods that fit the check", async () => {
    const sidebar = await shop();
    const methods = async (check: string) =>
      (await sidebar.field("template", { check }, "verify"))!.choices!.map(({ value }) => value);
    assert.deepEqual(
      [await methods("numeric"), await methods("auto"), (await methods("fluctuation")).length],
      [["value"], ["dynamic"], 9],
    );
    const values = {
      name: "big",
      folder: "money\\totals",
      measure: "metric",
      check: "fluctuation",
      verify: "day_7",
      fail: "> 50%",
      set: "cache_size=100",
    };
    await sidebar.submit("template", {
      ...values,
      sql: "SELECT sum(${column})\nFROM ${tableName}\nWHERE ${column} > ${least}",
    });
    assert.equal(
      sidebar.read("templates/money/totals/big.dqrule"),
      dedent(`
        template big(column: column, least: value)
          metric:
            SELECT sum(\${column})
            FROM \${tableName}
            WHERE \${column} > \${least}
          set: cache_size=100
          verify: day_7
          fail: > 50%
      `),
    );
  });

  it("refuses a form that would make an invalid template, or a file outside the project", async () => {
    const sidebar = await shop();
    const errorOf = async (values: object) =>
      (await sidebar.form("template", { name: "t", sql: "${column} > 0", ...values })).errors.join();
    assert.equal(await errorOf({}), "");
    assert.match(await errorOf({ name: "not_null" }), /built-in template named not_null/);
    assert.match(await errorOf({ name: "a b" }), /only letters/);
    assert.match(await errorOf({ folder: "../../out" }), /"\.\." cannot be part of a path/);
    assert.match(await errorOf({ folder: "node_modules" }), /A project leaves that folder out/);
    assert.match(await errorOf({ folder: "aux" }), /Windows keeps that name/);
    assert.match(await errorOf({ sql: "1 = 1; DROP TABLE orders" }), /one statement/);
    assert.match(await errorOf({ check: "fluctuation", fail: "> 5" }), /takes > n%/);
    await assert.rejects(sidebar.submit("template", { name: "t" }), /Fill in SQL/);
  });

  it("keeps a template named project from starting another project", async () => {
    const sidebar = await shop();
    await sidebar.submit("template", { name: "project", sql: "${column} > 0" });
    assert.match(sidebar.read("templates/project_2.dqrule"), /^template project\(/);
  });

  it("copies a built-in template, which then gives the same result", async () => {
    const sidebar = await shop();
    await sidebar.submit("copy", { template: "in_range", name: "within", folder: "mine" });
    assert.match(sidebar.read("templates/mine/within.dqrule"), /^template within\([^]*example:\s+use: within\(/);
    const results = await sidebar.project.results("dataset customers\n  rule a\n    use: within(age, 0, 120)\n");
    assert.equal(results["customers.a"]!.failed, 1);
  });

  it("renames one with every use and its file, and undoes that", async () => {
    const sidebar = await shop();
    const before = sidebar.files();
    const change = await sidebar.act({ kind: "rename", name: "above", to: "over" });
    assert.equal(sidebar.read("templates/money/over.dqrule"), ABOVE.replace("above(", "over("));
    assert.equal(sidebar.read("rules/orders.dqrule"), RULES.replace("above", "over"));
    assert.match(sidebar.read("templates/misc.dqrule"), /use: over\(/);
    await assert.rejects(sidebar.act({ kind: "rename", name: "over", to: "sane" }), /taken/);
    await assert.rejects(sidebar.act({ kind: "rename", name: "not_null", to: "x" }), /built in/);
    await sidebar.undo(change);
    assert.deepEqual(sidebar.files(), before);
  });

  it("will not undo over later work", async () => {
    const sidebar = await shop();
    const change = await sidebar.act({ kind: "rename", name: "above", to: "over" });
    await sidebar.write({ "rules/orders.dqrule": `${sidebar.read("rules/orders.dqrule")}# More.\n` });
    await assert.rejects(sidebar.undo(change), /rules\/orders.dqrule has been edited in the meantime/);
  });

  for (const lineEnd of ["\n", "\r\n"]) {
    it(`moves templates with their comments, in files whose lines end with ${JSON.stringify(lineEnd)}`, async () => {
      const sidebar = await shop({ "templates/misc.dqrule": FILES["templates/misc.dqrule"].replaceAll("\n", lineEnd) });
      const before = sidebar.files();
      const change = await sidebar.act({ kind: "move", names: ["sane", "above"], folder: "core" });
      assert.deepEqual(
        Object.entries(sidebar.files()).filter(([file]) => file.startsWith("templates/")),
        [
          ["templates/core/above.dqrule", ABOVE],
          [
            "templates/core/sane.dqrule",
            "# Never negative.\ntemplate sane(column: column)\n  use: above(${column}, -1)\n",
          ],
          ["templates/misc.dqrule", "# Shared.\n\ntemplate idle\n  metric: count(*)\n".replaceAll("\n", lineEnd)],
        ],
      );
      await sidebar.undo(change);
      assert.deepEqual(sidebar.files(), before);
    });
  }

  it("drops a moved file that the editor still has open, unless it holds unsaved text", async () => {
    const sidebar = await shop();
    const above = async () =>
      (await sidebar.connection.sendRequest(TemplatesRequest, { root: sidebar.root })).templates.find(
        ({ name }) => name === "above",
      )!;
    await sidebar.editor.type("templates/money/above.dqrule");
    await sidebar.act({ kind: "move", names: ["above"], folder: "core" });
    assert.deepEqual([(await above()).folder, (await above()).problem], ["core", undefined]);
    await sidebar.editor.type("templates/money/above.dqrule", `${ABOVE}# Still mine.\n`);
    assert.match((await above()).problem!, /named above already/);
  });

  it("refuses a move out of the files that may hold SQL", async () => {
    const sidebar = await shop({
      "project.dqrule": "connection db\n  type: sqlite\n  path: db.sqlite\n  custom_rules: templates/money\n",
    });
    await assert.rejects(
      sidebar.act({ kind: "moveFolder", folder: "money", to: "cash" }),
      /would break orders.paid and 2 other rules/,
    );
  });

  it("names the users of what it deletes, and brings it back", async () => {
    const sidebar = await shop();
    const before = sidebar.files();
    const change = await sidebar.act({ kind: "delete", names: ["above", "idle"] });
    assert.deepEqual(change.users, ["orders.paid", "orders.keys.id", "orders.keys.customer_id", "sane (template)"]);
    assert.equal(sidebar.files()["templates/money/above.dqrule"], undefined);
    assert.equal(
      sidebar.read("templates/misc.dqrule"),
      FILES["templates/misc.dqrule"].replace("\ntemplate idle\n  metric: count(*)\n", ""),
    );
    await sidebar.undo(change);
    assert.deepEqual(sidebar.files(), before);
    await sidebar.act({ kind: "delete", names: ["sane", "idle"] });
    assert.equal(sidebar.read("templates/misc.dqrule"), "# Shared.\n");
  });

  it("creates, moves and deletes folders, and leaves what is not a template", async () => {
    const sidebar = await shop({
      "templates/money/check.py": "def process():\n  return 'OK'\n",
      "templates/money/mixed.dqrule": "template scripted\n  python: templates/money/check.py\n\ndataset customers\n",
    });
    const templateFiles = () =>
      Object.keys(sidebar.files()).filter((file) => file.startsWith("templates/") && !file.includes("misc"));
    await sidebar.act({ kind: "createFolder", folder: "finance" });
    await assert.rejects(sidebar.act({ kind: "createFolder", folder: "Money" }), /already/);
    await assert.rejects(sidebar.act({ kind: "moveFolder", folder: "money", to: "money/inner" }), /inside itself/);
    await sidebar.act({ kind: "moveFolder", folder: "money", to: "finance/cash" });
    assert.deepEqual(
      templateFiles(),
      [".gitkeep", "cash/above.dqrule", "cash/check.py", "cash/mixed.dqrule"].map(
        (file) => `templates/finance/${file}`,
      ),
    );
    assert.match(sidebar.read("templates/finance/cash/mixed.dqrule"), /python: templates\/finance\/cash\/check.py\n/);

    const before = sidebar.files();
    const change = await sidebar.act({ kind: "delete", folders: ["finance"] });
    assert.deepEqual(templateFiles(), ["templates/finance/cash/check.py", "templates/finance/cash/mixed.dqrule"]);
    assert.equal(sidebar.read("templates/finance/cash/mixed.dqrule"), "dataset customers\n");
    await sidebar.undo(change);
    assert.deepEqual(sidebar.files(), before);
  });
});
