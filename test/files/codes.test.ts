import assert from "node:assert/strict";
import { judged } from "../measures/support";
import { TestProject } from "../support/project";

describe("codes in a file that read as numbers", () => {
  const project = (): TestProject =>
    new TestProject({
      "v.csv":
        "id,version,price,fee,zip,day\n1,1.10,5.00,$5.00,1234,2012/01/01\n2,1.1,6.50,$6.00,5678,2012/01/02\n3,1.20,,$7.00,n/a,2012/01/03\n",
      "known.csv": "version,fee\n1.10,5.0\n1.20,6\n2.0,7.000\n",
      "known.dqrule": "dataset known\n  file: known.csv\n",
    });
  const V = "v\n  file: v.csv";

  it("are never taken for quoted text that is written differently", async () => {
    const found = await judged(project(), V, {
      listed: "use: accepted_values(version, ['1.10', '1.20'])",
      own: "expect: version IN ('1.10', '1.20')",
      mirrored: "expect: version = '1.1' OR version = '1.20'",
      chosen: "expect: CASE version WHEN '1.10' THEN true WHEN '1.20' THEN true ELSE false END",
      query: "failed_rows: SELECT * FROM ${tableName} WHERE version NOT IN ('1.10', '1.20')",
      zeros: "expect: zip IN ('01234', '5678')",
    });
    for (const [name, result] of Object.entries(found))
      assert.match(result, /^error: .*written differently.*types=\{'(version|zip)': 'VARCHAR'\}/, name);
    const asText = await judged(project(), `${V}\n  options: types={'version': 'VARCHAR'}`, {
      listed: "use: accepted_values(version, ['1.10', '1.20'])",
    });
    assert.deepEqual(asText, { listed: "fail: 1 of 3 rows fails" });
  });

  it("are told apart by references", async () => {
    const found = await judged(project(), V, {
      codes: "use: references(version, known, version)",
      amounts: "use: references(fee, known, fee)",
      nulls: "use: unique(price)\nnulls: fail",
    });
    assert.deepEqual(found, {
      codes: "fail: 1 of 3 rows fails",
      amounts: "pass: 0 of 3 rows fail",
      nulls: "fail: 1 of 3 rows fails; 1 of them is NULL",
    });
  });

  it("leave numbers, amounts and dates to compare by value", async () => {
    const found = await judged(project(), V, {
      whole: "expect: price = '5' OR price = '6.50' OR price IS NULL",
      unquoted: "use: accepted_values(version, [1.1, 1.2])",
      all: "use: accepted_values(version, ['1.1', '1.10', '1.20'])",
      amount: "expect: fee IN ('5.0', '6.00', '7')",
      day: "expect: day IN ('2012-01-01', '2012-01-02', '2012-01-03')",
    });
    assert.deepEqual([...new Set(Object.values(found))], ["pass: 0 of 3 rows fail"]);
  });

  it("offer their text where SQL wants some", async () => {
    const found = await judged(project(), V, {
      like: "forbid: id > 0 AND fee LIKE '%$%'",
      length: "expect: length(day) = 10",
      advised: "forbid: ${text(fee)} LIKE '%$%'",
    });
    assert.match(found.like, /^error: .*use \$\{text\(fee\)\}\.$/);
    assert.match(found.length, /^error: .*use \$\{text\(day\)\}\.$/);
    assert.equal(found.advised, "fail: 3 of 3 rows fail");
  });
});
