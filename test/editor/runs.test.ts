import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { CancellationTokenSource, LSPErrorCodes } from "vscode-languageserver-protocol";
import { RulesChangedNotification, TestFilesRequest } from "../../server/src/protocol/runs";
import { TrustGrantedNotification } from "../../server/src/protocol/workspace";
import { until } from "../lsp/editor";
import { ENDLESS, useTesters } from "./support";

const RULES = `dataset orders
  partition: day
  date: latest
  rule positive
    title: Amounts are positive
    column: AMOUNT
    expect: amount > 0
  rule present
    each: id, email
    use: not_null(\${column})
    warn: > 0
  rule unreachable
    where: id > 99
    expect: amount > 0

rule alone
  failed_rows: SELECT * FROM orders WHERE id = 1
`;

describe("running rules in the editor", () => {
  const start = useTesters();

  it("lists datasets, rules and the rules that each makes, with their lines", async () => {
    const tester = await start({ "rules.dqrule": RULES });
    const rows = Object.values(await tester.nodes()).map((node) => [
      node.kind,
      node.id,
      node.label,
      node.range?.start.line,
    ]);
    assert.deepEqual(rows, [
      ["dataset", "orders", "orders", 0],
      ["rule", "orders.positive", "Amounts are positive", 3],
      ["each", "orders.present", "present", 7],
      ["rule", "orders.present.id", "id", undefined],
      ["rule", "orders.present.email", "email", undefined],
      ["rule", "orders.unreachable", "unreachable", 11],
      ["rule", "alone", "alone", 15],
    ]);
  });

  it("sends again only the files that changed", async () => {
    const tester = await start({ "rules.dqrule": RULES, "other.dqrule": "dataset refunds\n" });
    const first = await tester.connection.sendRequest(TestFilesRequest, { known: [] });
    await tester.run(["alone"]);
    const second = await tester.connection.sendRequest(TestFilesRequest, { known: first.map(({ hash }) => hash) });
    assert.deepEqual(
      second.filter(({ nodes }) => nodes).map(({ uri }) => uri),
      [tester.editor.uri("rules.dqrule")],
    );
    assert.equal(second.length, 2);
  });

  it("gives each outcome, and a failure's rows with the rule's column", async () => {
    const results = await (await start({ "rules.dqrule": RULES })).run();
    assert.deepEqual(Object.fromEntries(Object.entries(results).map(([id, { outcome }]) => [id, outcome])), {
      "orders.positive": "fail",
      "orders.present.id": "pass",
      "orders.present.email": "warn",
      "orders.unreachable": "no_data",
      alone: "fail",
    });
    const { sample, column, date, location, denoiseId } = results["orders.positive"];
    assert.deepEqual(
      sample!.rows.map((row) => [row[0], row[3]]),
      [
        ["3", "secret@example.com"],
        ["4", "NULL"],
      ],
    );
    assert.deepEqual(
      [column, date, location.range.start.line, denoiseId],
      ["amount", "2026-03-02", 3, "orders.positive"],
    );
  });

  it("runs the unsaved text, on the date that was chosen", async () => {
    const tester = await start({ "rules.dqrule": RULES });
    await tester.editor.type("rules.dqrule", RULES.replace("amount > 0", "amount > -5"));
    assert.equal((await tester.run(["orders.positive"]))["orders.positive"].outcome, "pass");
    const earlier = (await tester.run(["orders.positive"], { date: "2026-03-01" }))["orders.positive"];
    assert.deepEqual([earlier.outcome, earlier.sample!.rows[0][0]], ["fail", "2"]);
    await assert.rejects(tester.run(["alone"], { date: "2026-02-30" }), /^Error: "2026-02-30" is not a date/);
  });

  it("fails a dataset that is empty, even one with no rules", async () => {
    const tester = await start({
      "rules.dqrule": RULES,
      "bare.dqrule": "dataset refunds\ndataset all\n  table: orders",
    });
    const missed = (await tester.run(["orders.positive"], { date: "2026-03-09" }))["dataset orders"];
    assert.deepEqual([missed.outcome, missed.denoiseId], ["fail", "orders.if_empty"]);
    const bare = await tester.run(["refunds", "all"]);
    assert.deepEqual([bare["dataset refunds"].outcome, bare["dataset all"].outcome], ["fail", "pass"]);
  });

  it("points at both the rule and the template whose SQL is wrong", async () => {
    const tester = await start({
      "templates/t.dqrule": "template big(column: column)\n  description: Big.\n  expect: ${column} > lmit\n",
      "rules.dqrule": "dataset orders\n  rule large\n    use: big(amount)\n",
    });
    const { outcome, message, location, cause } = (await tester.run())["orders.large"];
    assert.match(`${outcome} ${message}`, /^error In the template big: .*lmit/);
    assert.deepEqual([location.uri, location.range.start.line], [tester.editor.uri("rules.dqrule"), 1]);
    assert.deepEqual([cause!.place, cause!.isInTemplate], ["templates/t.dqrule:3", true]);
  });

  it("sends results as they finish, and Stop ends the rest and keeps their last outcomes", async () => {
    const tester = await start({ "rules.dqrule": `${RULES}\nrule slow\n  metric: SELECT 1\n  fail: > 5\n` });
    await tester.run(["slow"]);
    const quick = "rule quick\n  file: a.csv\n  expect: a > 0\n";
    tester.project.write({ "a.csv": "a\n1\n" });
    await tester.editor.type("rules.dqrule", `${quick}rule slow\n  metric: ${ENDLESS}\n  fail: > 5\n`);
    const stop = new CancellationTokenSource();
    const onResult = () => stop.cancel();
    const results = await tester.run(["slow", "quick"], { stop: stop.token, onResult });
    assert.deepEqual(Object.keys(results), ["quick"]);
    assert.equal((await tester.nodes()).slow.last!.outcome, "pass");
    await tester.editor.type("rules.dqrule", RULES);
    assert.equal((await tester.run(["alone"])).alone.outcome, "fail");
  });

  it("announces and saves what a slow run has finished, and keeps the rest's outcomes when the window closes", async () => {
    const quick = "rule quick\n  file: a.csv\n  expect: a > 0\n";
    const slow = (metric: string) => `${quick}rule slow\n  metric: ${metric}\n  fail: > 5\n`;
    const tester = await start({ "rules.dqrule": slow("SELECT 1"), "a.csv": "a\n-1\n" });
    await tester.run(["slow"]);
    await tester.editor.changeOnDisk("rules.dqrule", slow(ENDLESS));
    await tester.restart();
    let announced = 0;
    const running = tester.run(["slow", "quick"], {
      onResult: () => tester.connection.onNotification(RulesChangedNotification, () => announced++),
    });
    await until(() => announced > 0);
    assert.equal((await tester.nodes()).quick.last?.outcome, "fail");
    await tester.connection.sendRequest("shutdown");
    assert.deepEqual(Object.keys(await running), ["quick"]);
    await tester.restart();
    const { quick: after, slow: kept } = await tester.nodes();
    assert.deepEqual([after.last?.outcome, kept.last?.outcome], ["fail", "pass"]);
  });

  it("lists rules and runs nothing until the workspace is trusted", async () => {
    const tester = await start({ "rules.dqrule": RULES }, { trusted: false });
    assert.ok((await tester.nodes()).alone);
    await assert.rejects(tester.run(), { code: LSPErrorCodes.RequestFailed, message: /trust/i });
    assert.ok(!existsSync(tester.project.path(".dqrule")));
    await tester.connection.sendNotification(TrustGrantedNotification);
    assert.equal((await tester.run()).alone.outcome, "fail");
  });
});
