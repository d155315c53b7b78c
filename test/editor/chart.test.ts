import assert from "node:assert/strict";
import { CancellationTokenSource, LSPErrorCodes } from "vscode-languageserver-protocol";
import { type ChartMode, ChartRequest } from "../../server/src/protocol/chart";
import { ENDLESS, type Tester, useTesters } from "./support";

const RULES = "dataset orders\n  partition: day\n  date: latest\n  rule total\n    use: sum(amount)\n    fail: < 5\n";

async function days(tester: Tester, mode: ChartMode): Promise<string[]> {
  const chart = await tester.connection.sendRequest(ChartRequest, { root: tester.root, id: "orders.total", mode });
  return [chart.judging, ...chart.points.map(({ date, value, outcome }) => `${date} ${Number(value)} ${outcome}`)];
}

describe("a rule's chart in the editor", () => {
  const start = useTesters();

  it("backtests the unsaved text, and records nothing", async () => {
    const tester = await start({ "rules.dqrule": RULES });
    assert.deepEqual(await days(tester, "backtest"), ["fail < 5", "2026-03-01 2.5 fail", "2026-03-02 67 pass"]);
    await tester.editor.type("rules.dqrule", RULES.replace("fail: < 5", "warn: > 50"));
    assert.deepEqual(await days(tester, "backtest"), ["warn > 50", "2026-03-01 2.5 pass", "2026-03-02 67 warn"]);
    assert.deepEqual(await days(tester, "recorded"), ["warn > 50"]);
  });

  it("shows what the editor's runs recorded", async () => {
    const tester = await start({ "rules.dqrule": RULES });
    await tester.run(undefined, { date: "2026-03-01" });
    assert.deepEqual(await days(tester, "recorded"), ["fail < 5", "2026-03-01 2.5 fail"]);
  });

  it("stops a backtest", async () => {
    const endless = RULES.replace("use: sum(amount)", `metric: ${ENDLESS}, \${tableName}`);
    const tester = await start({ "rules.dqrule": endless });
    const stop = new CancellationTokenSource();
    const params = { root: tester.root, id: "orders.total", mode: "backtest" } as const;
    const running = tester.connection.sendRequest(ChartRequest, params, stop.token);
    await tester.nodes();
    stop.cancel();
    await assert.rejects(running, { code: LSPErrorCodes.RequestCancelled });
  });

  it("backtests nothing in an untrusted workspace", async () => {
    await assert.rejects(days(await start({ "rules.dqrule": RULES }, { trusted: false }), "backtest"), /trust/i);
  });
});
