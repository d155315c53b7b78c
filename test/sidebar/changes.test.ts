import assert from "node:assert/strict";
import { chmodSync, lstatSync, mkdirSync, readdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { type TemplateAction, TemplateActionRequest, TemplatesRequest } from "../../server/src/protocol/templates";
import { TestProject } from "../support/project";
import { type Sidebar, useSidebars } from "./support";

const ABOVE = "template above(column: column)\n  expect: ${column} > 0\n";
const RULES = "dataset orders\n  file: orders.csv\n  rule paid\n    use: above(amount)\n";
const FILES = { "templates/money/above.dqrule": ABOVE, "rules/orders.dqrule": RULES, "orders.csv": "amount\n1\n" };
const RENAME: TemplateAction = { kind: "rename", name: "above", to: "over" };

const prepared = ({ connection, root }: Sidebar, action: TemplateAction) =>
  connection.sendRequest(TemplateActionRequest, { root, action });

async function ownTemplates({ connection, root }: Sidebar) {
  const { templates } = await connection.sendRequest(TemplatesRequest, { root });
  return templates.filter(({ builtIn }) => !builtIn).map((each) => `${each.folder}/${each.name} ${each.ruleCount}`);
}

describe("a change from the sidebar", () => {
  const start = useSidebars();
  const shop = (files: Record<string, string> = {}) => start(new TestProject({ ...FILES, ...files }));

  it("is whole on disk, and in the project, while the editor's documents lag behind it", async () => {
    const sidebar = await shop();
    await sidebar.editor.type("templates/money/above.dqrule");
    await sidebar.editor.type("rules/orders.dqrule");
    const move = await sidebar.act({ kind: "move", names: ["above"], folder: "core" });
    await sidebar.editor.type("templates/core/above.dqrule");
    const rename = await sidebar.act(RENAME);
    assert.deepEqual(sidebar.files(), {
      "orders.csv": FILES["orders.csv"],
      "rules/orders.dqrule": RULES.replace("above", "over"),
      "templates/core/over.dqrule": ABOVE.replace("above", "over"),
    });
    assert.deepEqual(await ownTemplates(sidebar), ["core/over 1"]);
    await sidebar.undo(rename);
    await sidebar.undo(move);
    assert.deepEqual(sidebar.files(), FILES);
    assert.deepEqual(readdirSync(sidebar.project.path("templates")), ["money"]);
    assert.deepEqual(await ownTemplates(sidebar), ["money/above 1"]);
  });

  it("follows the editor again once it has caught up, even back to the old text", async () => {
    const sidebar = await shop();
    await sidebar.editor.type("rules/orders.dqrule");
    await sidebar.act(RENAME);
    await sidebar.editor.type("rules/orders.dqrule");
    await sidebar.editor.type("rules/orders.dqrule", RULES);
    assert.deepEqual(await ownTemplates(sidebar), ["money/over 0"]);
  });

  it("keeps following an editor whose Undo the other files could not follow", async () => {
    const sidebar = await shop();
    const change = await sidebar.act(RENAME);
    await sidebar.editor.type("rules/orders.dqrule", RULES);
    sidebar.project.write({ "templates/money/over.dqrule": `# Mine.\n${sidebar.read("templates/money/over.dqrule")}` });
    await assert.rejects(sidebar.undo(change), /over.dqrule has been edited in the meantime/);
    assert.deepEqual(await ownTemplates(sidebar), ["money/over 0"]);
  });

  it("is made on a second try when an open file had changed on disk unnoticed", async () => {
    const sidebar = await shop();
    await sidebar.editor.type("rules/orders.dqrule");
    sidebar.project.write({ "rules/orders.dqrule": `# Mine.\n${RULES}` });
    await assert.rejects(sidebar.act(RENAME), /orders.dqrule has been edited in the meantime/);
    await sidebar.act(RENAME);
    assert.equal(sidebar.read("rules/orders.dqrule"), `# Mine.\n${RULES.replace("above", "over")}`);
  });

  const OBSTACLES: Record<string, (project: TestProject) => unknown> = {
    "rules/orders.dqrule is read-only": (project) => chmodSync(project.path("rules/orders.dqrule"), 0o444),
    "rules/orders.dqrule is no longer there": (project) => rmSync(project.path("rules/orders.dqrule")),
    "rules/orders.dqrule has been edited in the meantime": (project) =>
      project.write({ "rules/orders.dqrule": `# Mine.\n${RULES}` }),
    "there is a file templates/money/over.dqrule already": (project) =>
      project.write({ "templates/money/over.dqrule": "# Mine.\n" }),
  };
  for (const [cause, obstruct] of Object.entries(OBSTACLES)) {
    it(`changes nothing when ${cause}`, async () => {
      const sidebar = await shop();
      const change = await prepared(sidebar, RENAME);
      obstruct(sidebar.project);
      const before = sidebar.files();
      await assert.rejects(sidebar.apply(change), { message: `Nothing was changed, since ${cause}.` });
      assert.deepEqual(sidebar.files(), before);
    });
  }

  it("takes back the files that it has written when a later one fails", async () => {
    const sidebar = await shop({ "templates/more/a.dqrule": "template a\n  metric: 1\n\ntemplate b\n  metric: 2\n" });
    const first = await prepared(sidebar, RENAME);
    const second = await prepared(sidebar, { kind: "move", names: ["b"], folder: "new/deep" });
    const blocked = { after: { uri: sidebar.editor.uri(`${"long".repeat(100)}.dqrule`), text: "" } };
    const before = sidebar.files();
    await assert.rejects(
      sidebar.apply({ ...first, files: [...first.files, ...second.files, blocked] }),
      /^Error: Nothing was changed, since a file could not be written/,
    );
    assert.deepEqual(sidebar.files(), before);
    assert.deepEqual(readdirSync(sidebar.project.path("templates")).sort(), ["money", "more"]);
  });

  const creating = ({ root, editor }: Sidebar, file: string) => ({
    root,
    files: [{ after: { uri: editor.uri(file), text: "" } }],
  });

  it("names a file that stands in the place of a folder, in the form too", async () => {
    const sidebar = await shop({ "templates/notes.txt": "" });
    const message = "templates/notes.txt is a file, so nothing can go inside it.";
    const form = await sidebar.form("template", { name: "t", sql: "${column} > 0", folder: "notes.txt/deep" });
    assert.deepEqual(form.errors, [message]);
    await assert.rejects(sidebar.apply(creating(sidebar, "templates/notes.txt/deep/r.dqrule")), { message });
  });

  it("is undone with the folders that it made, but for one that was there or has been put to use", async () => {
    const sidebar = await shop();
    const { project } = sidebar;
    mkdirSync(project.path("mine"));
    await sidebar.undo(await sidebar.apply(creating(sidebar, "mine/new/deep/r.dqrule")));
    assert.deepEqual(readdirSync(project.path("mine")), []);

    const change = await sidebar.apply(creating(sidebar, "used/deep/r.dqrule"));
    project.write({ "used/notes.txt": "" });
    await sidebar.undo(change);
    assert.deepEqual(readdirSync(project.path("used")), ["notes.txt"]);
  });

  it("renames a use that no watcher has told of", async () => {
    const sidebar = await shop();
    await ownTemplates(sidebar);
    sidebar.project.write({ "rules/more.dqrule": RULES.replace("dataset orders", "dataset more") });
    await sidebar.act(RENAME);
    assert.match(sidebar.read("rules/more.dqrule"), /use: over\(amount\)/);
  });

  it("writes through a link, and keeps a byte order mark and line ends", async () => {
    const text = `\uFEFF${RULES.replaceAll("\n", "\r\n")}`;
    const project = new TestProject({ ...FILES, "rules/orders.dqrule": text });
    renameSync(project.path("rules/orders.dqrule"), project.path("shared.txt"));
    symlinkSync(project.path("shared.txt"), project.path("rules/orders.dqrule"));
    const sidebar = await start(project);
    const change = await sidebar.act(RENAME);
    assert.equal(sidebar.read("shared.txt"), text.replace("above", "over"));
    await sidebar.undo(change);
    assert.equal(sidebar.read("shared.txt"), text);
    assert.ok(lstatSync(project.path("rules/orders.dqrule")).isSymbolicLink());
  });

  it("moves or deletes a selection of templates and folders as one", async () => {
    const sidebar = await shop({ "templates/a.dqrule": "template a\n  metric: 1\n", "templates/empty/.gitkeep": "" });
    const before = sidebar.files();
    const chosen = { names: ["a"], folders: ["money", "empty"] };
    const inTemplates = () => Object.keys(sidebar.files()).filter((file) => file.startsWith("templates/"));
    const move = await sidebar.act({ kind: "move", ...chosen, folder: "all" });
    assert.deepEqual(
      inTemplates(),
      ["a.dqrule", "empty/.gitkeep", "money/above.dqrule"].map((file) => `templates/all/${file}`),
    );
    await sidebar.undo(move);
    const deletion = await sidebar.act({ kind: "delete", ...chosen });
    assert.deepEqual(inTemplates(), []);
    await sidebar.undo(deletion);
    assert.deepEqual(sidebar.files(), before);
  });
});
