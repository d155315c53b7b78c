import assert from "node:assert/strict";
import { TestProject } from "../support/project";
import { block, usePython } from "./support";

describe("what a message quotes of the data", () => {
  usePython("bare");
  const rows = [10, 10, 10, 10, 9999999].map((amount) => `ada@example.org,${amount}\n`).join("");
  const project = new TestProject({ "t.csv": `email,amount\n${rows}bob@example.org,5\n` });
  const head = "dataset t\n  file: t.csv\n";

  it("names a group of outliers only where rows are shown", async () => {
    const rules = `${head}  rule r\n    outliers: amount\n    by: email\n`;
    const start = "0 of 6 rows fail; the IQR is 0, so outliers cannot be told, in amount";
    const { outcome, failed, message } = (await project.results(rules))["t.r"];
    assert.deepEqual([outcome, failed, message], ["warn", 0, `${start} for 1 group of email`]);
    const shown = (await project.results(rules, { sampleRows: 5 }))["t.r"];
    assert.equal(shown.message, `${start} where email is 'ada@example.org'`);
  });

  it("keeps of a script's words only those that stand in its code, when it may quote nothing", async () => {
    const script = (last: string) =>
      `def process(_, dataset):\n    cell = next(dataset.iter_rows())['email']\n    ${last}`;
    const quoting = {
      returns: "return 'ERROR', f'bad {cell}'",
      raises: "raise RuntimeError(f'bad {cell}')",
      asserts: "assert False, cell",
      chains: "try: int(cell)\n    except ValueError: raise RuntimeError('no number')",
      prints: "print(cell); return 'OK'",
      misreturns: "return cell",
    };
    const blocks = Object.entries({ ...quoting, plain: "return 'WARNING', 'too many'" });
    const rules = head + blocks.map(([name, last]) => block(`rule ${name}`, script(last))).join("");
    const whole = await project.results(rules, { disclosure: () => "cells" });
    for (const name of Object.keys(quoting)) assert.match(JSON.stringify(whole[`t.${name}`]), /ada@/, name);
    const bare = await project.results(rules, { disclosure: () => "none" });
    assert.doesNotMatch(JSON.stringify(bare), /ada@/);
    assert.deepEqual([bare["t.returns"].outcome, bare["t.plain"].message], ["fail", "too many"]);
    assert.match(bare["t.chains"].message, /^RuntimeError: no number \(rules\.dqrule:\d+\)$/);
  });
});
