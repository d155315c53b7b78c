import assert from "node:assert/strict";
import { DatasetsRequest, MeasureRequest, ProbedMetricsRequest } from "../../server/src/protocol/metrics";
import { type Tester, useTesters } from "./support";

const SCRIPT = "def process(dataset):\n    return {'rows': len(list(dataset.iter_rows()))}\n";
const FILES = {
  "rules.dqrule": "dataset orders\n  partition: day\n  date: latest\n  probe totals\n    python: totals.py\n",
  "totals.py": SCRIPT,
};

async function shown({ connection, root }: Tester): Promise<string[]> {
  const { metrics, failed } = await connection.sendRequest(ProbedMetricsRequest, { root, dataset: "orders" });
  return [
    ...metrics.map(({ name, value, date, isStale }) => `${isStale ? "stale " : ""}${name} ${value} ${date}`),
    ...failed.map(({ probe, message }) => `${probe}: ${message}`),
  ];
}

describe("the metrics that the editor shows", () => {
  const start = useTesters();

  it("are those of the date that was last measured, after a restart too", async () => {
    const tester = await start(FILES);
    await tester.run();
    assert.deepEqual(await shown(tester), ["rows 4 2026-03-02"]);
    await tester.run(undefined, { date: "2026-03-01" });
    assert.deepEqual(await shown(tester), ["rows 2 2026-03-01"]);
    await tester.restart();
    assert.deepEqual(await shown(tester), ["rows 2 2026-03-01"]);
  });

  it("give way to the probe's error", async () => {
    const tester = await start(FILES);
    await tester.run();
    await tester.editor.changeOnDisk("totals.py", `import no_such_package\n${SCRIPT}`);
    assert.deepEqual(await shown(tester), ["stale rows 4 2026-03-02"]);
    await tester.run();
    assert.match(String(await shown(tester)), /^totals: .*no_such_package/s);
    await tester.restart();
    assert.deepEqual(await shown(tester), ["totals: Its last run failed. Measure again to see why."]);
  });

  it("can be told from those of a later run", async () => {
    const tester = await start({ "rules.dqrule": "dataset orders\n  rule a\n    expect: id > 0\n" });
    const ranAt = async () => (await tester.connection.sendRequest(DatasetsRequest, { root: tester.root }))[0].ranAt;
    assert.equal(await ranAt(), undefined);
    const before = Date.now();
    await tester.run();
    assert.ok(((await ranAt()) ?? 0) >= before);
  });

  it("each carry the problem of a dataset that cannot be read", async () => {
    const { connection, root } = await start({ "rules.dqrule": "dataset gone\n  partition: day\n  date: latest\n" });
    const params = { root, dataset: "gone", names: ["records:COUNT_RECORDS"] };
    const [{ value, problem }] = await connection.sendRequest(MeasureRequest, params);
    assert.equal(value, null);
    assert.match(problem ?? "", /no table "gone"/);
  });
});
