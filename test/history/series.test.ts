import assert from "node:assert/strict";
import { openHistoryStore } from "../../server/src/history/folder-store";
import { ProjectHistory } from "../../server/src/history/project-history";
import { loadProject } from "../../server/src/project/disk/load";
import { TestProject } from "../support/project";

const TEXT = `connection db
  type: postgres
  url: postgres://ann@db.example/shop
connection local
  type: sqlite
  path: data/shop.sqlite
template total(column: column, limit: number = 1)
  metric: sum(\${column})
  fail: > \${limit}
dataset orders
  connection: db
  table: orders
  partition: day
  where: kind = 'web'
  rule r
    metric: sum(amount)
    fail: > 1
`;

/** Each call has a folder of its own, so every comparison moves the project too. */
async function seriesOf(text: string) {
  const { root } = new TestProject({ "project.dqrule": text });
  const project = loadProject(root);
  const rule = project.datasets[0]!.rules[0]!;
  assert.deepEqual(project.problemsOf(rule), []);
  const { scope, series } = (await new ProjectHistory(project, root, openHistoryStore(root)).seriesOf(rule)).filing;
  return `${scope} ${series}`;
}

describe("a series", () => {
  const MEASURE = "metric: sum(amount)\n    fail: > 1";
  const edits: [kept: boolean, from: string, to: string, start?: [string, string]][] = [
    [true, "rule r", "rule renamed"],
    [true, "dataset orders", "dataset renamed"],
    [true, "sum(amount)", "SUM( amount ) -- gross\n      ;"],
    [true, "fail: > 1\n", "verify: day_7\n    warn: > 5%\n    owner: ann\n"],
    [true, MEASURE, "use: total(amount, limit = 7)"],
    [true, "ann@db.example/shop", "bob:hunter2@DB.example:5432/shop?sslmode=require"],
    [true, "partition: day", "partition: day\n  date: yesterday\n  key: id"],
    [true, "data/shop.sqlite", "./data/../data/shop.sqlite", ["connection: db", "connection: local"]],
    [true, "in_range(amount, 0, 9)", "in_range(amount, max = 9, min = 0)", [MEASURE, "use: in_range(amount, 0, 9)"]],
    [false, "sum(amount)", "sum(tax)"],
    [false, "'web'", "'WEB'"],
    [false, "/shop\n", "/staging\n"],
    [false, "db.example", "db.example:5433"],
    [false, "type: postgres", "type: postgres\n  schema: other"],
    [false, "table: orders", "table: refunds"],
    [false, "partition: day", "partition: shipped"],
    [false, "partition: day", "partition: day\n  timezone: Asia/Tokyo"],
    [false, "rule r\n", "rule r\n    where: amount > 0\n"],
    [false, "rule r\n", "rule r\n    scope: table\n"],
    [false, "data/shop.sqlite", "data/test.sqlite", ["connection: db", "connection: local"]],
    [false, "0, 9)", "0, 8)", [MEASURE, "use: in_range(amount, 0, 9)"]],
    [false, "unique([a, b])", "unique([a, c])", [MEASURE, "use: unique([a, b])"]],
    [false, "use: min", "use: max", ["metric: sum(amount)", "use: min(amount)"]],
    [false, "expect:", "forbid:", [MEASURE, "expect: amount > 0"]],
    [false, "> 0\n", "> 0\n    nulls: fail\n", [MEASURE, "expect: amount > 0"]],
  ];
  for (const [kept, from, to, start] of edits) {
    it(`${kept ? "is kept" : "is new"} after ${JSON.stringify(from)} becomes ${JSON.stringify(to)}`, async () => {
      const before = start ? TEXT.replace(...start) : TEXT;
      assert(before.includes(from));
      assert.equal((await seriesOf(before)) === (await seriesOf(before.replace(from, to))), kept);
    });
  }
});
