import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { blockLog } from "../../server/src/workspace/git/block-log";
import { parse } from "../../server/src/language/syntax/parse";
import { writeFiles } from "../hosts/vscode/projects";

const FILE = "rules/odd days.dqrule";
const SALE = "denoise sale\n  date: 2026-11-27\n  rules: *\n";
const OUTAGE = "denoise outage\n  date: 2026-01-02\n  types: auto\n";

describe("a block's log", () => {
  let folder: string;
  beforeEach(() => (folder = mkdtempSync(join(tmpdir(), "dqrule-git-"))));
  afterEach(() => rmSync(folder, { recursive: true }));

  const git = (...args: string[]) => execFileSync("git", args, { cwd: folder, stdio: "pipe" });
  function commit(author: string, date: string, text: string): void {
    writeFiles(join(folder, "project"), { [FILE]: text });
    git("add", ".");
    git(
      "-c",
      "commit.gpgsign=false",
      "-c",
      `user.name=${author}`,
      "-c",
      "user.email=a@example.com",
      "commit",
      "-m",
      "Change",
      "--date",
      date,
    );
  }
  async function logOf(text: string, name: string) {
    const tree = parse(FILE, text);
    const block = tree.blocks.find((found) => found.name?.text === name)!;
    const { commits, hasUncommittedChanges } = await blockLog(join(folder, "project"), tree, block);
    return [hasUncommittedChanges, ...commits.map(({ author, time }) => `${author} ${time.slice(0, 10)}`)];
  }

  it("holds the commits of that block alone, wherever it has moved in the editor", async () => {
    git("init");
    commit("first", "2026-01-01T12:00:00Z", SALE);
    commit("second", "2026-02-01T12:00:00Z", `${OUTAGE}\n${SALE}`);
    const last = `${OUTAGE}\n${SALE.replace("27", "28")}`;
    commit("third", "2026-03-01T12:00:00Z", last);
    assert.deepEqual(await logOf(`\n\n\n${last}`, "sale"), [false, "third 2026-03-01", "first 2026-01-01"]);
    assert.deepEqual(await logOf(last.replace("auto", "numeric"), "outage"), [true, "second 2026-02-01"]);
    assert.deepEqual(await logOf("denoise new", "new"), [true]);
  });

  it("follows a block into another file and under another name, before and after each commit", async () => {
    git("init");
    commit("first", "2026-01-01T12:00:00Z", "# Nothing yet.\n");
    const elsewhere = (text: string) => writeFiles(join(folder, "project"), { "old.dqrule": text });
    elsewhere(`${SALE}\n${OUTAGE}`);
    commit("second", "2026-02-01T12:00:00Z", "# Nothing yet.\n");
    elsewhere(OUTAGE);
    assert.deepEqual(await logOf(SALE, "sale"), [true, "second 2026-02-01"]);
    const renamed = SALE.replace("sale", "friday");
    assert.deepEqual(await logOf(renamed, "friday"), [true, "second 2026-02-01"]);
    commit("third", "2026-03-01T12:00:00Z", renamed);
    assert.deepEqual(await logOf(renamed, "friday"), [false, "third 2026-03-01", "second 2026-02-01"]);
  });

  it("takes neither a copy nor an unlike block for a new name", async () => {
    git("init");
    commit("first", "2026-01-01T12:00:00Z", SALE);
    assert.deepEqual(await logOf(`${SALE}\n${SALE.replace("sale", "copy")}`, "copy"), [true]);
    assert.deepEqual(await logOf(OUTAGE, "outage"), [true]);
  });

  it("is empty outside a repository", async () => {
    writeFiles(join(folder, "project"), { [FILE]: SALE });
    assert.deepEqual(await logOf(SALE, "sale"), [false]);
  });
});
