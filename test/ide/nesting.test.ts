import assert from "node:assert/strict";
import { complete } from "../../server/src/ide/completion";
import { moveOutOnType } from "../../server/src/ide/nesting";
import { applied, fixture, inRule } from "./fixture";

const SHORT = `${inRule("expect: id > 0")}\n`;
const LONG = `${inRule("failed_rows:", "  SELECT 1")}\n`;
const SCRIPT = `${inRule("python:", "  def process(dataset):", "    pass")}\n`;
const ALONE = "rule a\n  expect: true\n\n";

describe("a header that is typed at the indent of the line above", () => {
  const typed = (text: string) => {
    const { context, offset } = fixture(text);
    return applied(context, moveOutOnType(context.tree, offset));
  };

  it("moves out at the space after its keyword", () => {
    assert.equal(typed(`${SHORT}    rule $0`), `${SHORT}  rule `);
    assert.equal(typed(`${LONG}      probe $0\n`), `${LONG}  probe \n`);
    assert.equal(typed(`${SHORT}    dataset $0`), `${SHORT}dataset `);
    assert.equal(typed(`${ALONE}  rule $0`), `${ALONE}rule `);
  });

  it("moves out at its Enter, with the new line", () => {
    assert.equal(typed(`${SHORT}    rule b\n      $0`), `${SHORT}  rule b\n    `);
    assert.equal(typed(`${SCRIPT}        rule b\r\n          $0`), `${SCRIPT}  rule b\r\n    `);
  });

  it("moves out later, with the lines that it has by then", () => {
    const moved = "  rule b\n    expect: id > ";
    assert.equal(typed(`${SHORT}    rule b\n      expect: id > $0`), SHORT + moved);
    assert.equal(typed(`${LONG}      rule b\n      expect: id > 0\n\n      $0`), `${LONG}${moved}0\n\n    `);
  });

  it("stays where it belongs, and where it may be SQL, Python or prose", () => {
    for (const text of [
      `${SHORT}  rule $0`,
      "dataset orders\n  key: id\n\n  rule $0",
      `${inRule("failed_rows:", "  SELECT id,")}      rule $0`,
      `${SCRIPT}        dataset $0`,
      `${LONG}      rule r\n      FROM $0`,
      `${inRule("description:", "  One.")}\n      rule $0`,
    ])
      assert.equal(typed(text), text.replace("$0", ""));
  });

  it("moves out when its keyword or a snippet is accepted", async () => {
    for (const [above, indent, home] of [
      [SHORT, "    ", "  "],
      [LONG, "      ", "  "],
      [SCRIPT, "        ", "  "],
      [ALONE, "  ", ""],
    ]) {
      const { context, offset } = fixture(`${above}${indent}ru$0`);
      const { items } = (await complete(context, offset))!;
      for (const wanted of ["rule", "rule-expect"]) {
        const { alsoEdit } = items.find(({ label }) => label === wanted)!;
        assert.equal(applied(context, [alsoEdit!]), `${above}${home}ru`);
      }
    }
  });
});
