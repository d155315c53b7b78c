import assert from "node:assert/strict";
import { RuleVersionRequest } from "../../server/src/protocol/runs";
import { type Tester, useTesters } from "./support";

const FILES = {
  "rules.dqrule": `dataset orders
  partition: day
  date: latest
  rule positive
    expect: amount > 0
  rule steady
    metric: count(*)
    verify: day_1
    warn: > 50%
  rule templated
    use: small(amount)
  rule scripted
    python: scripts/check.py

dataset paid
  file: paid.csv
  key: id
  rule known
    failed_rows: SELECT * FROM paid WHERE id NOT IN (SELECT id FROM BILLED)
  rule same
    match: billed
    columns: none
  rule by_default
    use: listed
  rule alone
    expect: id > 0
`,
  "billed.dqrule": "dataset billed\n  file: billed.csv\n",
  "templates/small.dqrule": "template small(column: column)\n  expect: ${column} < 100\n",
  "templates/listed.dqrule":
    "template listed(other: table = billed)\n  failed_rows: SELECT * FROM ${tableName} WHERE id NOT IN (SELECT id FROM ${other})\n",
  "denoise.dqrule": "denoise sale\n  date: 2026-03-02\n  rules: orders.positive\n  reason: A sale.\n",
  "scripts/check.py": "from helpers import limits\n\ndef process():\n    return limits.OUTCOME, 'fine'\n",
  "scripts/helpers/__init__.py": "",
  "scripts/helpers/limits.py": "from .words import OUTCOME\n",
  "scripts/helpers/words.py": "OUTCOME = 'OK'\n",
  "scripts/unused.py": "",
  "paid.csv": "id\n1\n",
  "billed.csv": "id\n1\n",
};

type Edit = [file: keyof typeof FILES, from: string, to: string];

const EDITS: [what: string, edit: Edit, stale: string[]][] = [
  [
    "a denoise block that is switched off",
    ["denoise.dqrule", "  reason", "  active: false\n  reason"],
    ["orders.positive"],
  ],
  ["a denoise block's reason", ["denoise.dqrule", "A sale", "The sale"], []],
  [
    "a block for the day before, which is one rule's baseline",
    [
      "denoise.dqrule",
      "denoise sale",
      "denoise eve\n  date: 2026-03-01\n  rules: orders.*\n  reason: Quiet.\ndenoise sale",
    ],
    ["orders.steady"],
  ],
  ["a template", ["templates/small.dqrule", "100", "10"], ["orders.templated"]],
  ["a script", ["scripts/check.py", "fine", "good"], ["orders.scripted"]],
  ["a module that a script imports through another", ["scripts/helpers/words.py", "OK", "ERROR"], ["orders.scripted"]],
  ["a script that nothing uses", ["scripts/unused.py", "", "x = 1"], []],
  [
    "a dataset that rules name",
    ["billed.dqrule", "billed.csv", "paid.csv"],
    ["billed", "paid.by_default", "paid.known", "paid.same"],
  ],
];

async function staleIn(tester: Tester): Promise<string[]> {
  const leaves = Object.values(await tester.nodes()).filter(({ children }) => children.length === 0);
  return leaves.flatMap(({ id, last }) => (last?.isStale ? id : [])).sort();
}

describe("what a result depends on", () => {
  const start = useTesters();

  it("puts it out of date when it changes, and no other, until the change is undone", async () => {
    const tester = await start(FILES);
    assert.deepEqual(
      Object.values(await tester.run()).filter(({ outcome }) => outcome === "error"),
      [],
    );
    await tester.restart();
    for (const [what, [file, from, to], stale] of EDITS) {
      await tester.editor.changeOnDisk(file, FILES[file].replace(from, to));
      assert.deepEqual(await staleIn(tester), stale, what);
      await tester.editor.changeOnDisk(file, FILES[file]);
      assert.deepEqual(await staleIn(tester), [], `${what}, undone`);
    }
  });

  it("tells a page a change of judging from one of what is measured", async () => {
    const tester = await start(FILES);
    const version = () => tester.connection.sendRequest(RuleVersionRequest, { root: tester.root, id: "orders.steady" });
    const before = await version();
    const changesAfter = async (...[file, from, to]: Edit) => {
      await tester.editor.type(file, FILES[file].replace(from, to));
      const { measure, whole } = await version();
      await tester.editor.closeFile(file);
      return [measure !== before.measure, whole !== before.whole];
    };
    assert.deepEqual(await changesAfter("rules.dqrule", "> 50%", "> 5%"), [false, true]);
    assert.deepEqual(await changesAfter("denoise.dqrule", "positive", "steady"), [false, true]);
    assert.deepEqual(await changesAfter("rules.dqrule", "count(*)", "count(email)"), [true, true]);
    assert.deepEqual(await changesAfter("rules.dqrule", "amount > 0", "amount > 1"), [false, false]);
  });
});
