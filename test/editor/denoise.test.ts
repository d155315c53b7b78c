import assert from "node:assert/strict";
import type { PreparedChange } from "../../server/src/protocol/changes";
import * as protocol from "../../server/src/protocol/denoise";
import { type Tester, useTesters } from "./support";

const RULES = "dataset orders\n\tpartition: day\n\tdate: latest\n\trule positive\n\t\texpect: amount > 0";
const SALE = "denoise sale\n  date: 2026-03-01..2026-03-02, 2026-04-01\n  types: auto\n  as: baseline\n";
const OUTAGE = "denoise outage\n  date: 2026-03-02\n  rules: orders.*\n  active: true # for now\n";

const list = (tester: Tester) => tester.connection.sendRequest(protocol.DenoiseListRequest);

function add(tester: Tester, id = "orders.positive", date = "2026-03-02") {
  const params = { root: tester.root, id, date, reason: "Refunds were\nloaded # twice." };
  return tester.connection.sendRequest(protocol.AddDenoiseRequest, params);
}

/** Makes the edit in the unsaved text, and gives that text. */
async function apply({ editor }: Tester, { files: [{ after }] }: PreparedChange): Promise<string> {
  await editor.type(after!.uri, after!.text);
  return after!.text!;
}

describe("denoising in the editor", () => {
  const start = useTesters();

  it("lists every block, an invalid one with its fault", async () => {
    const entries = await list(await start({ "d.dqrule": `${SALE}${OUTAGE}denoise broken\n  rules: *\n` }));
    assert.deepEqual(
      entries.map(({ name, line, dates, kind, problem }) => [name, line, dates, kind, problem]),
      [
        ["sale", 0, "2026-03-01..2026-03-02, 2026-04-01", "baseline", undefined],
        ["outage", 4, "2026-03-02", "sample and baseline", undefined],
        ["broken", 8, "", "sample and baseline", 'A denoise block needs "date".'],
      ],
    );
  });

  it("adds a block in the file's own style, which excuses the result", async () => {
    const tester = await start({ "rules.dqrule": RULES });
    await tester.editor.type("rules.dqrule");
    const change = await add(tester);
    const block =
      "denoise orders_positive_2026-03-02\n\tdate: 2026-03-02\n\trules: orders.positive\n\treason: Refunds were loaded # twice.\n";
    assert.equal(await apply(tester, change), `${RULES}\n\n${block}`);
    assert.equal(change.shown!.range.start.line, 6);
    const { outcome, denoised, denoiseId } = (await tester.run())["orders.positive"];
    assert.deepEqual([outcome, denoised, denoiseId], ["fail", true, undefined]);
  });

  it("writes no second block for a date that an active one excuses", async () => {
    const tester = await start({ "rules.dqrule": RULES, "d.dqrule": OUTAGE });
    await assert.rejects(add(tester), /2026-03-02 is denoised for orders.positive already, by outage/);
    await tester.editor.type("d.dqrule", OUTAGE.replace("true", "false"));
    assert.match(await apply(tester, await add(tester)), /denoise orders_positive_2026-03-02/);
  });

  it("excuses a missed load", async () => {
    const tester = await start({ "rules.dqrule": RULES });
    await tester.editor.type("rules.dqrule");
    const change = await add(tester, "orders.if_empty", "2026-03-09");
    await apply(tester, change);
    assert.equal((await tester.run(undefined, { date: "2026-03-09" }))["dataset orders"].denoised, true);
  });

  it("excuses rows that have no date", async () => {
    const rules = "dataset orders\n  file: a.csv\n  partition: day\n  date: latest\n";
    const tester = await start({ "rules.dqrule": rules, "a.csv": "id,day\n1,2026-03-02\n2,\n" });
    await tester.editor.type("rules.dqrule");
    const { denoiseId, date } = (await tester.run())["dataset orders"];
    assert.equal(denoiseId, "orders.unchecked_rows");
    await apply(tester, await add(tester, denoiseId, date));
    assert.equal((await tester.run())["dataset orders"].denoised, true);
  });

  it("adds it beside the others, and only where denoise_files allows", async () => {
    const tester = await start({ "rules.dqrule": RULES, "days/odd.dqrule": SALE });
    assert.equal((await add(tester)).shown!.uri, tester.editor.uri("days/odd.dqrule"));
    const HOMES = {
      "stewards/**": "stewards/denoise.dqrule",
      "x/**/*.dqrule # reviewed": "x/denoise.dqrule",
      "excused.dqrule": "excused.dqrule",
    };
    for (const [globs, file] of Object.entries(HOMES)) {
      await tester.editor.type("project.dqrule", `project\n  denoise_files: ${globs}\n`);
      const [{ before, after }] = (await add(tester)).files;
      assert.deepEqual([before, after?.uri], [undefined, tester.editor.uri(file)]);
    }
    await tester.editor.type("project.dqrule", "project\n  denoise_files: ../*.dqrule\n");
    await assert.rejects(add(tester), /No file may hold a denoise block/);
  });

  it("switches a block off and deletes one, and leaves the rest as it was", async () => {
    const text = `${SALE}\n${OUTAGE}`.replaceAll("\n", "\r\n");
    const tester = await start({ "d.dqrule": text });
    await tester.editor.type("d.dqrule");
    const [sale, outage] = await list(tester);
    const switched = async (entry: protocol.DenoiseEntry) =>
      apply(tester, await tester.connection.sendRequest(protocol.SwitchDenoiseRequest, { ...entry, active: false }));
    await switched(sale);
    const off = OUTAGE.replace("true", "false");
    assert.equal(await switched(outage), `${SALE}  active: false\n\n${off}`.replaceAll("\n", "\r\n"));
    const deletion = await tester.connection.sendRequest(protocol.DeleteDenoiseRequest, sale);
    assert.equal(await apply(tester, deletion), off.replaceAll("\n", "\r\n"));
    await assert.rejects(tester.connection.sendRequest(protocol.DeleteDenoiseRequest, sale), /no longer there/);
  });
});
