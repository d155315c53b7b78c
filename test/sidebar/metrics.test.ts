import assert from "node:assert/strict";
import { grouped } from "../../client/src/shared/cells";
import { BuiltInMetricsRequest, MeasureRequest, ProbedMetricsRequest } from "../../server/src/protocol/metrics";
import { RunRequest } from "../../server/src/protocol/runs";
import { TestProject } from "../support/project";
import { SHOP, useSidebars } from "./support";

const RULES = `
  dataset orders
    partition: day
    date: latest

    probe totals
      show: rows
      python:
        def process(dataset):
            return {'rows': len(list(dataset.iter_rows())), 'note': 'hi'}
`;

describe("a number in the Metrics view", () => {
  it("is grouped by thousands, with every digit kept", () => {
    const numbers = ["999", "3376", "-1234.56789", "0.00001", "9007199254740993", "NaN"];
    assert.deepEqual(numbers.map(grouped), ["999", "3,376", "-1,234.56789", "0.00001", "9,007,199,254,740,993", "NaN"]);
  });
});

describe("the Metrics view's server", () => {
  const start = useSidebars();

  it("measures built-in metrics on the dataset's date, and one bad name costs only itself", async () => {
    const { connection, root } = await start(TestProject.onSqlite(SHOP, { "r.dqrule": RULES }));
    const ref = { root, dataset: "orders" };
    assert.ok((await connection.sendRequest(BuiltInMetricsRequest, ref)).includes("col_stats:SUM:amount"));
    const names = ["records:COUNT_RECORDS", "col_stats:SUM:amount", "col_stats:MIN:day", "col_stats:MAX:gone"];
    const measured = await connection.sendRequest(MeasureRequest, { ...ref, names });
    assert.deepEqual(
      measured.map(({ value, isNumber }) => [value, isNumber]),
      [
        ["2", true],
        ["29", true],
        ["2026-03-02", false],
        [null, false],
      ],
    );
    assert.match(measured[3]!.problem!, /no column "gone"/);
    const [earlier] = await connection.sendRequest(MeasureRequest, { ...ref, names: [names[1]!], date: "2026-03-01" });
    assert.equal(earlier!.value, "2.5");
  });

  it("reads a probe's metrics from history, those that it does not show too", async () => {
    const { connection, root } = await start(TestProject.onSqlite(SHOP, { "r.dqrule": RULES }));
    const probed = () => connection.sendRequest(ProbedMetricsRequest, { root, dataset: "orders" });
    assert.deepEqual(await probed(), { metrics: [], unrun: ["totals"], failed: [] });
    await connection.sendRequest(RunRequest, { root, ids: ["orders.totals"], token: "t" });
    assert.deepEqual(
      (await probed()).metrics.map((each) => [each.name, each.value, each.isNumber, each.date, each.isShown]).sort(),
      [
        ["note", "hi", false, "2026-03-02", false],
        ["rows", "2", true, "2026-03-02", true],
      ],
    );
  });
});
