import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { TestProject } from "../support/project";

// The fixture stands for users' folders, so it is never made anew: a release that fails here would lose their history.
// Each line of stored.txt is a path and that file's text.
const fixture = (name: string) => readFileSync(join(__dirname, "format-1", name), "utf8");

describe("history in format 1", () => {
  const stored = [...fixture("stored.txt").matchAll(/^(\S+) (.*)/gm)].map(([, path, text]) => [path, text]);
  const project = new TestProject({ "project.dqrule": fixture("project.txt"), ...Object.fromEntries(stored) });

  it("is found and read for every kind of source and measure", () => {
    const { stdout, stderr } = project.cli(["history", "--format", "csv"]);
    assert.equal(stderr, "");
    assert.deepEqual(
      stdout
        .trimEnd()
        .split("\n")
        .slice(1)
        .map((line) => line.split(",", 4).join(" ").replace(" 2026-11-27", "")),
      [
        "orders.predicate 1 fail",
        "orders.query 2 fail",
        "orders.own_template 9007199254740993.50 pass",
        "orders.built_in 0 pass",
        "orders.built_in_key 5 fail",
        "orders.age 90000 fail",
        "orders.match 7 fail",
        "orders.outliers 8 fail",
        "orders.script  warn",
        "archive.volume 0 fail",
        "drops.volume 11 pass",
        "inbox.size 12 pass",
        "orders.sizes.top A ",
      ],
    );
  });

  it("gives its saved rows", () => {
    assert.equal(
      project.cli(["rows", "orders.predicate", "--saved", "--format", "jsonl"]).stdout,
      '{"amount":-3.50}\n',
    );
  });
});
