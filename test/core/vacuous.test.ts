import assert from "node:assert/strict";
import { build } from "./check";

const TEMPLATE = "template inside(column: column, a: number, b: number)\n  expect: ${column} BETWEEN ${a} AND ${b}\n";

/** Each diagnostic's severity and code, with the rule as its quick fix leaves it. */
function faultsOf(rule: string): string[] {
  const head = "dataset t\n  rule r\n    ";
  const text = head + rule.replaceAll("\n", "\n    ");
  const project = build({ "rules.dqrule": text, "own.dqrule": TEMPLATE });
  return [...project.diagnosticsOf("rules.dqrule"), ...project.diagnosticsOf("own.dqrule")].map(
    ({ severity, code, fixes }) => {
      const [edit] = fixes?.[0]?.edits ?? [];
      const fixed = edit && text.slice(head.length, edit.location.start) + edit.text + text.slice(edit.location.end);
      return `${severity} ${code}${fixed ? `: ${fixed.split("\n")[0]}` : ""}`;
    },
  );
}

describe("SQL whose answer does not depend on the data", () => {
  // prettier-ignore
  const INVALID = {
    "failed_rows: SELECT count(*) FROM t WHERE a = 1": "error one-row: metric: SELECT count(*) FROM t WHERE a = 1",
    "failed_rows: WITH g AS (SELECT a FROM t GROUP BY a) SELECT round(avg(a)) x FROM g": "error one-row: metric: WITH g AS (SELECT a FROM t GROUP BY a) SELECT round(avg(a)) x FROM g",
    "failed_rows: SELECT (SELECT count(*) FROM t) - 1": "error one-row: metric: SELECT (SELECT count(*) FROM t) - 1",
    "forbid: a=NULL": "error null-comparison: forbid: a IS NULL",
    "expect: a > 0\nwhere: NULL <> b": "error null-comparison",
    "expect: a != null": "error null-comparison: expect: a IS NOT NULL",
    "forbid: CASE a WHEN NULL THEN 1 ELSE 0 END = 1": "error null-comparison",
    "forbid: a NOT IN ('sun', NULL)": "error null-comparison",
    "forbid: a IN ('', NULL)": "warning null-comparison",
    "metric: count(a < -50)\nfail: < 60": "error counted-condition: metric: count(CASE WHEN a < -50 THEN 1 END)",
    "metric: count(a IS NULL)\nfail: < 60": "error counted-condition: metric: count(CASE WHEN a IS NULL THEN 1 END)",
    "metric: count(CASE WHEN a > 0 THEN 1 ELSE 0 END)\nfail: < 60": "error counted-condition",
    "failed_rows: SELECT * FROM t WHERE a < 0 LIMIT 10\nfail: > 10": "error capped-count",
    "failed_rows: SELECT * FROM t LIMIT 10\ntested_rows: SELECT count(*) FROM t\nfail: > 5%": "error capped-count",
    "failed_rows: SELECT * FROM t FETCH FIRST 10 ROWS ONLY\nfail: > 50": "error capped-count",
    "failed_rows: SELECT * FROM t OFFSET 0 ROWS FETCH NEXT ROW ONLY\nfail: > 1": "error capped-count",
    "metric: count(if(a IN (1, 2), 1, 0))\nfail: < 60": "error counted-condition",
    "metric: count(IIF(a > 0, 'y', 'n'))\nfail: < 60": "error counted-condition",
    "expect: 'delay' IS NOT NULL": "error constant-condition",
    "expect: a = 100 OR 200": "error constant-condition",
    "forbid: (a = 'x' OR 'y') AND b > 0": "error constant-condition",
    "use: freshness(a)\nfail: < 24h": "warning reversed-threshold",
    "metric: count(*)\nverify: day_1\ndirection: down\nfail: > 100%": "warning never-raised",
    "expect: a > 0\nfail: = 0": "warning reversed-threshold",
    "forbid: a BETWEEN 5 AND -5": "error reversed-bounds: forbid: a BETWEEN -5 AND 5",
    "forbid: (a BETWEEN '2026-02-01' AND '2026-01-31')": "error reversed-bounds: forbid: (a BETWEEN '2026-01-31' AND '2026-02-01')",
    "use: not_in_range(a, 200, 50)": "error reversed-bounds",
    "use: not_in_range(a, '22:00', '06:00')": "error reversed-bounds",
    "use: date_between(a, '2026-02-01', '2026-01-31')": "error reversed-bounds",
    "use: duration_between(a, b, 2h, 90m)": "error reversed-bounds",
    "use: inside(a, 10, 9)": "error reversed-bounds",
    "use: at_least_one_of([a, b])\nnulls: fail": "error meaningless-key",
    "use: no_duplicate_rows\nnulls: warn": "error meaningless-key",
  };
  for (const [rule, fault] of Object.entries(INVALID))
    it(`is found in ${JSON.stringify(rule)}`, () => assert.deepEqual(faultsOf(rule), [fault]));

  it("is found in a dataset's where", () => {
    const found = build({ "a.dqrule": "dataset t\n  where: a <> NULL\n" }).diagnosticsOf("a.dqrule");
    assert.deepEqual(
      found.map(({ code }) => code),
      ["null-comparison"],
    );
  });

  for (const rule of [
    "failed_rows: SELECT a, count(*) FROM t GROUP BY a",
    "failed_rows: SELECT count(*) FROM t HAVING count(*) > 5",
    "failed_rows: SELECT count(*) OVER () FROM t WHERE a < 0",
    "failed_rows: SELECT max(a, b), (SELECT max(a) FROM t) FROM t WHERE a > (SELECT avg(a) FROM t)",
    "failed_rows: SELECT count(*) FROM t EXCEPT SELECT count(*) FROM u",
    "failed_rows: SELECT * FROM (SELECT count(*) AS n FROM t) c WHERE n > 5",
    "failed_rows: SELECT (SELECT count(*) FROM t) AS n WHERE n > 5",
    "failed_rows: SELECT generate_series(min(a), max(a)) FROM t",
    "failed_rows: SELECT total, count FROM t WHERE total < 0",
    "expect: a <=> NULL OR a = 'NULL' OR coalesce(a, NULL) = 1 OR a NOT IN (SELECT nullif(a, NULL) FROM u)",
    "expect: CASE WHEN a IS NULL THEN NULL ELSE a END = 1",
    "expect: a IS NULL = b IS NOT NULL",
    "metric: count(a > 5 OR NULL) + count(CASE WHEN a > 5 THEN 1 END) + count(nullif(a > 5, false))\nfail: > 0",
    "metric: count(DISTINCT a > 5) + count(a << 1) + count(a ->> 'b') + count(a #> 'b') + count(a #>> 'b')\nfail: > 0",
    "expect: a BETWEEN 10 AND 2 * b AND a BETWEEN '10' AND '9' AND a BETWEEN -5 AND -1 AND a BETWEEN 9 AND 10",
    "failed_rows: SELECT * FROM t WHERE a < 0 LIMIT 10\nwarn: > 0\nfail: >= 10",
    "failed_rows: SELECT * FROM (SELECT * FROM t ORDER BY a LIMIT 10) worst WHERE a < 0\nfail: > 50",
    "metric: count(CASE WHEN a > 0 THEN b ELSE 0 END) + count(CASE WHEN a > 0 THEN 1 ELSE NULL END)\nfail: > 0",
    "failed_rows: SELECT * FROM t FETCH FIRST 10 ROWS ONLY\nfail: > 5",
    "failed_rows: SELECT * FROM t ORDER BY a FETCH FIRST 1 ROW WITH TIES\nfail: > 5",
    "metric: count(if(a > 0, 1, NULL)) + count(iif(a > 0, b, 0)) + count(if(a > 0, 1, 0) / b)\nfail: > 0",
    "expect: a ->> 'b' IS NOT NULL AND (a = 1 OR 2 = b OR 'x' IN (a, b))",
    "use: freshness(a)\nwarn: < 1h\nfail: > 24h",
    "use: in_range(a, '9', '10')",
    "use: date_between(a, '2026-01-31 12:00', '2026-01-31')",
    "use: inside(a, 9, 10)",
  ])
    it(`is not seen in ${JSON.stringify(rule)}`, () => assert.deepEqual(faultsOf(rule), []));
});
