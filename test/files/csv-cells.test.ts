import assert from "node:assert/strict";
import { TestProject } from "../support/project";
import { cleanUpFolders, column, csv, failure, file, fileRelation, Folder } from "./support";
import { takeRows } from "../../server/src/engines/engine";

/** Runs each rule on a file, and gives its outcome with its value, or with its message if it is an error. */
async function verdicts(text: string, rules: readonly string[], keys = ""): Promise<string[]> {
  const blocks = rules.map((rule, at) => `  rule r${at}\n    ${rule.replaceAll("; ", "\n    ")}\n`);
  const results = await new TestProject({ "t.csv": text }).results(
    `dataset t\n  file: t.csv\n  ${keys}\n${blocks.join("")}`,
  );
  return rules.map((_, at) => {
    const { outcome, value, message } = results[`t.r${at}`] ?? assert.fail(`Rule ${at} has no result.`);
    return `${outcome} ${outcome === "error" ? message : Number(value)}`;
  });
}

function assertVerdicts(found: readonly string[], expected: Readonly<Record<string, string | RegExp>>): void {
  for (const [at, [rule, verdict]] of Object.entries(expected).entries()) {
    if (typeof verdict === "string") assert.equal(`${rule}: ${found[at]}`, `${rule}: ${verdict}`);
    else assert.match(`${found[at]} (${rule})`, verdict);
  }
}

function rulesOn(
  title: string,
  text: string,
  expected: Readonly<Record<string, string | RegExp>>,
  keys?: string,
): void {
  it(title, async () => assertVerdicts(await verdicts(text, Object.keys(expected), keys), expected));
}

describe("a cell's text and its value", function () {
  this.timeout(120_000);
  cleanUpFolders();

  rulesOn(
    "tests text as it was written, and compares values in the same scan",
    'd,n,g,s,p,at\n27/11/2026,"1,234.50",123 456, 12 ,1.5,27/11/2026 08:00\n28/11/2026,5,7,3,2.25,28/11/2026 09:00\n',
    {
      "use: parses_as_date(d)": "fail 2",
      "use: parses_as_timestamp(at)": "fail 2",
      "use: parses_as_number(n)": "fail 1",
      "use: digits_only(g)": "fail 1",
      "use: trimmed(s)": "fail 1",
      "use: matches(p, '\\.\\d\\d$')": "fail 1",
      "use: length_between(d, 10, 10); where: n > 5": "pass 0",
      "expect: ${starts_with(d, '27/')}": "fail 1",
      "expect: d >= '2026-11-28'": "fail 1",
      "expect: CAST(d AS VARCHAR) LIKE '2026-11-%'": "pass 0",
      "use: sum(n); fail: < 0": "pass 1239.5",
      "use: sum(g); fail: < 0": "pass 123463",
      "use: unique_ignoring_case(d)": "pass 0",
    },
  );

  rulesOn("charges an odd cell among dates to its own row", column("13/01/2026", "14/01/2026", "Pending", ""), {
    "use: date_between(v, '2026-01-01', '2026-12-31')": "fail 1",
    "use: in_range(v, '2026-01-01')": "fail 1",
    "use: on_weekdays(v)": "fail 1",
    "expect: v >= '2026-01-14'": "fail 2",
    "expect: v IS NULL OR year(v) = 2026": "fail 1",
    "forbid: v > DATE '2027-01-01'; nulls: pass": "fail 1",
    "expect: v = 'Pending' OR v >= '2026-01-01'; nulls: pass": "pass 0",
    "use: not_null(v)": "fail 1",
    "use: matches(v, '^(\\d\\d/01/2026|Pending)$')": "pass 0",
    "failed_rows: SELECT * FROM t WHERE v > '2027-01-01'":
      /^error t\.csv, line 4: column v holds dates, but this cell is not/,
  });

  rulesOn(
    "charges an odd cell among numbers to its own row, and sums nothing without it",
    "id;v\n1;12,50\n2;7,25\n3;offen\n",
    {
      "use: positive(v)": "fail 1",
      "use: in_range(v, 10, 20)": "fail 2",
      "use: max_decimal_places(v, 2)": "fail 1",
      "expect: v > 10": "fail 2",
      "expect: coalesce(v, 0) >= 0": "fail 1",
      "expect: v * 2 = 25": "fail 2",
      "expect: id > 0": "pass 0",
      "expect: id > 0; where: v > 0": /^error t\.csv, line 4: column v holds numbers/,
      "use: sum(v); fail: < 0": /^error t\.csv, line 4: column v holds numbers/,
      "metric: max(v); fail: < 0": /^error t\.csv, line 4: column v holds numbers/,
      "metric: SELECT max(CASE WHEN id < 3 THEN x END) FROM (SELECT id, v AS x FROM t); fail: < 0": "pass 12.5",
      "use: sum(v); where: id < 3; fail: < 0": "pass 19.75",
      "metric: sum(v); where: id < 3; fail: < 0": "pass 19.75",
      "metric: SELECT v FROM (SELECT avg(v) AS v FROM t WHERE id < 3) WHERE v > 0; fail: < 0": "pass 9.875",
    },
  );

  rulesOn(
    "loses nothing to a row of totals that `where` leaves out",
    'day,v\n13/01/2026,"1,200.50"\n14/01/2026,9\nTotal,-\n',
    {
      "use: date_between(day, '2026-01-01', '2026-12-31')": "pass 0",
      "expect: day >= '2026-01-13' AND v > 0": "pass 0",
      "use: not_null(v)": "pass 0",
      "use: unique(v)": "pass 0",
      "use: no_missing_days(day)": "pass 0",
      "use: sum(v); fail: < 0": "pass 1209.5",
      "metric: max(v) - min(v); fail: < 0": "pass 1191.5",
    },
    "where: day <> 'Total'",
  );

  it("partitions by a column that has a row of totals", async () => {
    const rules =
      "dataset t\n  file: t.csv\n  where: day <> 'Total'\n  partition: day\n  rule n\n    use: sum(v)\n    fail: < 0\n";
    const project = new TestProject({ "t.csv": "day,v\n13/01/2026,1\n14/01/2026,2\nTotal,3\n" });
    assert.equal((await project.results(rules, { dates: ["2026-01-14"] }))["t.n"]?.value, "2");
  });

  it("names the line of an odd cell in the partition column", async () => {
    const rules = "dataset t\n  file: t.csv\n  partition: v\n  rule n\n    expect: id >= 0\n";
    const project = new TestProject({ "t.csv": column("27/11/2026", "28/11/2026", "Total") });
    const results = await project.results(rules, { dates: ["2026-11-28"] });
    assert.match(results["t.n"]?.message ?? "", /^t\.csv, line 4: column v holds dates/);
    const ofText = new TestProject({ "t.csv": "id,v\n1,12 kg\nn/a,1 kg\n" });
    assert.match((await ofText.results(rules))["t.n"]?.message ?? "", /which is not a time/);
  });

  rulesOn("takes equal numbers for equal beside an odd cell", column("5.0", "5", "oops", "1.50", "100", "10"), {
    "use: unique(v)": "fail 2",
    "forbid: v = '1.50'": "fail 1",
    "use: accepted_values(v, ['5.0', '5', 'oops', '1.50', '100'])": "fail 1",
    "use: matches(v, '\\.')": "fail 4",
    "use: sum(v); where: v <> 'oops'; fail: < 0": "pass 121.5",
  });

  it("matches numbers by value beside an odd cell", async () => {
    const project = new TestProject({
      "a.csv": column("$1,200.00", "oops", "5.00", "$3"),
      "b.csv": column("1200", "oops", "5", "4"),
    });
    const rules = "dataset a\n  file: a.csv\n  key: id\ndataset b\n  file: b.csv\n  key: id\n  rule r\n    match: a\n";
    assert.equal((await project.results(rules))["b.r"]?.value, "1");
  });

  rulesOn("finds an n/a among the words above the first value", `v\n${"open\n".repeat(300)}N/A\n5\n6\n`, {
    "use: not_null(v)": "fail 1",
  });

  rulesOn("never takes n/a for a value, or for NULL", column("5", "n/a", "7"), {
    "use: positive(v)": "fail 1",
    "use: not_null(v)": "fail 1",
    "use: matches(v, '^(\\d|n/a)$')": "pass 0",
    "use: null_count(v); fail: > 0": /^error t\.csv, line 3: .* Set `options: nullstr='n\/a'`/,
    "use: sum(v); fail: < 0": /^error t\.csv, line 3: .* Set `options: nullstr='n\/a'`/,
  });

  rulesOn("refuses only what needs the value of an ambiguous column", column("23,824", "950", ""), {
    "use: not_null(v)": "fail 1",
    "use: null_count(v); fail: > 1": "pass 1",
    "use: digits_only(v)": "fail 1",
    "use: positive(v)": /^error t\.csv, line 2: column v is ambiguous/,
  });

  rulesOn("sums money in one currency", column("$9.00", "$1,200.00", "($12.00)"), {
    "use: positive(v)": "fail 1",
    "use: sum(v); fail: < 0": "pass 1197",
    "use: starts_with(v, '$')": "fail 1",
  });

  rulesOn("does not add up two currencies", column("$9.00", "$5.00", "€7.00"), {
    "use: sum(v); fail: < 0": /^error t\.csv, line 4: column v holds numbers/,
  });

  rulesOn("keeps the zeros of a code, and orders it as a number", column("007", "12", "100"), {
    "expect: v <> '007'": "fail 1",
    "expect: length(v) = 3": "fail 1",
    "expect: v < '20'": "fail 1",
    "metric: max(v); fail: < 0": "pass 100",
  });

  rulesOn("does not order other text against a date", column("soon", "later", "2027-01-01"), {
    "expect: v >= '2026-01-01'": /^error t\.csv, line 2: column v is text, so it cannot be ordered against a date/,
    "use: in_range(v, '2026-01-01')": /^(error|fail)/,
    "expect: v >= 'm'": "fail 2",
  });

  rulesOn("does not order as text what looks like dates in an unknown form", column("1st Dec 2025", "2nd Feb 2026"), {
    "expect: v > '1'": /^error t\.csv, line 2: column v has text that looks like a number or a date/,
    "use: not_null(v)": "pass 0",
  });

  it("shows the cells of failed rows as they were written", async () => {
    const project = new TestProject({ "t.csv": 'd,n,p\n27/11/2026,"(1,234.50)",1.5\n27/11/2026,5,2.25\n' });
    const rules =
      "dataset t\n  file: t.csv\n  rule sign\n    expect: n > 0\n  rule key\n    use: unique(d)\n    where: true\n";
    const results = await project.results(rules, { sampleRows: 5 });
    const rows = [
      ["27/11/2026", "(1,234.50)", "1.5"],
      ["27/11/2026", "5", "2.25"],
    ];
    assert.deepEqual(results["t.sign"]?.sample?.rows, rows.slice(0, 1));
    assert.deepEqual(results["t.key"]?.sample?.rows.toSorted(), rows);
  });

  it("gives values where the text would change which rows a query finds", async () => {
    const { engine } = csv("n,m\n1.5,1\n1.50,1\n");
    const shown = async (sql: string): Promise<unknown> =>
      (await takeRows(engine.query(sql, { asWritten: true }))).rows;
    assert.deepEqual(await shown("SELECT DISTINCT * FROM t"), [["1.50", "1"]]);
    assert.deepEqual(await shown("SELECT * REPLACE (n * 2 AS n) FROM t LIMIT 1"), [["3.00", "1"]]);
    assert.deepEqual(await shown("SELECT * FROM t EXCEPT SELECT 1.5, 1"), []);
  });

  const CENTS = "${matches(v, '\\.\\d\\d$')}";
  const LOST = /^error The text of column v does not get past a GROUP BY/;
  rulesOn("never tests the text of a value in place of the cell's", column("1.5", "2.25"), {
    [`failed_rows: SELECT v FROM t GROUP BY v HAVING NOT ${CENTS}`]: LOST,
    [`failed_rows: SELECT v FROM (SELECT v FROM t) WHERE NOT ${CENTS}`]: LOST,
    "failed_rows: SELECT x FROM (SELECT v AS x FROM t) WHERE ${length(x)} = 3": LOST,
    "failed_rows: SELECT x FROM (SELECT ${text(v)} AS x FROM t GROUP BY 1) WHERE ${length(x)} = 3": "fail 1",
    "failed_rows: SELECT v FROM (SELECT v FROM t) WHERE ${length(v)} = nope": /^error .*nope/,
  });

  rulesOn("tests text after a GROUP BY where it is that of the value", column("1.50", "2.25"), {
    [`failed_rows: SELECT v FROM t GROUP BY v HAVING ${CENTS}`]: "fail 2",
  });

  rulesOn("orders a column with odd cells by value, however it is cleaned", "id,v,w\n1,100,20\n2,n/a,5\n3,3,n/a\n", {
    "failed_rows: SELECT * FROM (SELECT nullif(v, 'n/a') a, nullif(w, 'n/a') b FROM t) WHERE a > b": "fail 1",
    "expect: nullif(trim(v), 'n/a') < 50; nulls: pass": "fail 1",
    "failed_rows: SELECT * FROM t x(i, a, b) WHERE i = 1 AND a > b": "fail 1",
    "failed_rows: SELECT * FROM (SELECT * FROM t) x(i, a, b) WHERE i = 1 AND a > b": "fail 1",
    "failed_rows: WITH x(a, b) AS (SELECT v, w FROM t WHERE id = 1) SELECT * FROM x WHERE a > b": "fail 1",
    "expect: trim(v) <= trim(w); where: id = 1": "fail 1",
    "expect: (v, id) <= (w, id); where: id = 1": "fail 1",
    "expect: v <= ALL (SELECT w FROM t WHERE id = 1); where: id = 1": /^error t\.csv, line \d: column [vw] holds/,
    "metric: list_max(list(v)); where: id <> 2; fail: < 0": "pass 100",
    "use: increasing(v, order_by = id); where: id <> 2": "fail 1",
  });

  rulesOn("keeps remarks as text, though the first is a number", column("5", "late, again", "broken", "lost", "none"), {
    "use: not_null(v)": "pass 0",
  });

  rulesOn("looks for outliers beside an odd cell", column("10", "11", "12", "13", "14", "900", "Total"), {
    "outliers: v; where: v <> 'Total'": "fail 1",
    "outliers: v": "fail 2",
  });

  it("gives Python the greatest value of a column with an odd cell", async () => {
    const script =
      "def process(last_values, dataset, partition_id): return 'OK', str(int(last_values['col_stats:MAX:v'].get_value()))";
    const rules = `dataset t\n  file: t.csv\n  where: v <> 'Total'\n  rule r\n    python:\n      ${script}\n`;
    const results = await new TestProject({ "t.csv": column("9", "100", "Total") }).results(rules);
    assert.equal(results["t.r"]?.message, "100");
  });

  for (const words of [3, 150, 3_000]) {
    rulesOn(
      `finds the values under ${words} rows of one word`,
      `a,b,d\n${"open,open,open\n".repeat(words)}100,20,13/01/2026\n9,20,14/01/2026\n`,
      {
        "expect: a <= b; where: a <> 'open'": "fail 1",
        "expect: a = 'open' OR a < 50": "fail 1",
        "metric: max(a); where: a <> 'open'; fail: < 0": "pass 100",
        "use: date_between(d, '2026-01-01', '2026-12-31')": `fail ${words}`,
      },
    );
  }

  rulesOn(
    "finds values with commas under many rows of two words",
    `v;n\n${"offen;1\nstorniert;1\n".repeat(150)}12,50;1\n7,25;1\n`,
    { "metric: sum(v); where: v NOT IN ('offen', 'storniert'); fail: < 0": "pass 19.75" },
  );

  const UNORDERED = /^error t\.csv, line 2: column [vw] has text that looks like a number/;
  for (const [more, less] of [
    ["100 kg", "20 kg"],
    ["01/2026", "12/2025"],
    ["Q1 2026", "Q4 2025"],
    ["$100K", "$20K"],
    ["03. Okt 2026", "27. Mai 2026"],
    ["100kcal", "20kcal"],
    ["10.100.200.100", "9.100.200.100"],
  ]) {
    rulesOn(`does not order ${more} as text`, `id,v,w\n1,${more},${less}\n`, {
      "expect: v < w": UNORDERED,
      "failed_rows: SELECT * FROM t ORDER BY v LIMIT 1": UNORDERED,
      "failed_rows: SELECT id, w FROM t ORDER BY 2 LIMIT 1": UNORDERED,
      "failed_rows: SELECT * FROM t ORDER BY ALL LIMIT 1": UNORDERED,
      "metric: SELECT max(n) FROM (SELECT rank() OVER (ORDER BY v) AS n FROM t); fail: < 0": UNORDERED,
      "metric: first(id ORDER BY v); fail: < 0": UNORDERED,
      "metric: length(min(v)); fail: < 0": UNORDERED,
      "metric: sum(v); fail: < 0": /^error t\.csv, line 2: column v has text that looks like a number(?!.*VARCHAR)/,
      "failed_rows: SELECT * FROM t ORDER BY 1, CAST(v AS VARCHAR)": "fail 1",
      "expect: CAST(v AS VARCHAR) < CAST(w AS VARCHAR)": "pass 0",
      "expect: v <> w": "pass 0",
    });
  }

  rulesOn(
    "does not order as text a number that comes after many words",
    `v,w\n${Array.from({ length: 500 }, (_, at) => `a${at},b${at}\n`).join("")}100,20\n`,
    {
      "expect: v < w": /^error The column [vw] has text that looks like a number/,
      "expect: v < w; where: v <> '100'": "pass 0",
      "expect: v < 'm'": "pass 0",
    },
  );

  it("sorts words and codes as text, wherever SQL takes a name", async () => {
    const data = csv(column("INV-10", "b", "INV-02", "1a2b3c", "3M"));
    const sorted = ["1a2b3c", "3M", "INV-02", "INV-10", "b"];
    assert.deepEqual((await data.rows("SELECT v FROM t UNION SELECT v FROM t ORDER BY v")).flat(), sorted);
    assert.deepEqual(await data.rows("SELECT string_agg(DISTINCT v ORDER BY v) FROM t"), [[sorted.join()]]);
  });

  it("sorts values beside an odd cell by name, and never as text by their place", async () => {
    const data = csv(column("100", "20", "oops"));
    assert.deepEqual((await data.rows("SELECT v FROM t ORDER BY v")).flat(), ["20", "100", "oops"]);
    for (const sql of ["SELECT v FROM t ORDER BY 1", "FROM (FROM t) ORDER BY #2", "SELECT v FROM t ORDER BY ALL"])
      assert.match((await data.error(sql)).message, /^Name column v in ORDER BY/);
  });

  rulesOn("keeps addresses as text", column("10.100.200.100", "10.200.100.101", "192.168.100.200", "10.0.0.1"), {
    "expect: v LIKE '10.%'": "fail 1",
    "use: valid_ipv4(v)": "pass 0",
  });

  rulesOn("keeps a bank's sort codes as text", column("20-11-05", "30-12-08", "40-01-10"), {
    "expect: length(v) = 8": "pass 0",
    "use: accepted_values(v, ['20-11-05'])": "fail 2",
  });

  rulesOn("charges an odd cell among booleans to its own row", column("true", "false", "maybe", "TRUE", "yes"), {
    "forbid: v IS FALSE": "fail 3",
    "expect: v IS NOT TRUE": "fail 4",
    "expect: v OR NOT v": "fail 2",
    "expect: v": "fail 3",
    "forbid: v": "fail 4",
    "expect: CASE WHEN v THEN id >= 0 ELSE true END": "fail 2",
    "metric: count(*) FILTER (WHERE v); fail: < 0": /^error t\.csv, line 4: column v holds true and false/,
    "failed_rows: SELECT * FROM t WHERE v": /^error t\.csv, line 4: column v holds true and false/,
  });

  it("takes a JSON value of another kind for an odd cell", async () => {
    const json = (...values: unknown[]): string => JSON.stringify(values.map((v) => ({ v })));
    const project = new TestProject({ "t.json": json(1, "oops", true, [1], 5, 6, { a: 1 }, 7) });
    const rules = "dataset t\n  file: t.json\n  rule a\n    expect: v > 0\n  rule b\n    use: sum(v)\n    fail: < 0\n";
    const results = await project.results(rules);
    assert.equal(results["t.a"]?.failed, 4);
    assert.match(results["t.b"]?.message ?? "", /^t\.json, object 2: column v holds numbers/);
    const ofObjects = file("t.json", json({ a: 1 }, { a: 1 }, false));
    assert.deepEqual(await ofObjects.rows("SELECT count(v.a) FROM t"), [["2"]]);
  });

  it("does not order as text the times and numbers of programs whose forms it cannot read", async () => {
    const unread = [
      ...["01-JAN-27 10.00.00.000000 AM", "01JAN2027:10:00:00", "01/Jan/2027:10:00:00 +0000", "Oct 1, 2026 at 9:00 AM"],
      ...["Fri Jan  1 10:00:00 2027", "Fri Jan 01 10:00:00 +0000 2027", "Fri Jan 01 2027 10:00:00 GMT+0100 (CET)"],
      ...["2026年10月12日", "2026년 10월 12일", "1.0D+02", "2026-W9", "2026M9"],
    ];
    for (const text of unread) {
      for (const sql of ["SELECT max(v) FROM t", "FROM t ORDER BY v"])
        assert.match((await csv(column(text)).error(sql)).message, /looks like a number or a date/, text);
    }
    const inOrder = csv(column("2026-W09", "2026-W12", "1a2b3c", "12e345f", "Decision 12 of the court"));
    assert.deepEqual(await inOrder.rows("SELECT min(v) FROM t"), [["12e345f"]]);
  });

  it("orders names as text though one starts with a digit, but not against a number", async () => {
    const data = csv(column("Acme", "400 Lines Ltd", "Bolt", "Crane", "Delta"));
    assert.deepEqual(await data.rows("SELECT min(v), max(v) FROM t"), [["400 Lines Ltd", "Delta"]]);
    assert.match((await data.error("FROM t WHERE v < '50 kg'")).message, /looks like a number/);
  });

  it("does not offer the order of text as the remedy for unread numbers", async () => {
    const { message } = await csv(column("1000 kr.", "900 kr.")).error("SELECT max(v) FROM t");
    assert.match(message, /in SQL\. Only if the order of text is meant, set `options: types=\{'v': 'VARCHAR'\}`\.$/);
  });

  it("reads times after two spaces, and with a narrow space before PM", async () => {
    const days = csv(column("6-24-2022  14:34:52", "6-25-2022 2:05\u202fPM"));
    assert.deepEqual(await days.rows("SELECT day(v), hour(v) FROM t"), [
      ["24", "14"],
      ["25", "14"],
    ]);
    assert.deepEqual(await csv(column("2:05\u202fPM")).rows("SELECT hour(v) FROM t"), [["14"]]);
  });

  it("drops no separator that sets apart no thousands from a column with a declared type", async () => {
    const commas = csv(column("1.5", "2,5", "1.200,25"), "types={'v': 'DECIMAL(9, 2)'}, decimal_separator=','");
    assert.deepEqual(await commas.rows("SELECT v FROM t"), [["1.50"], ["2.50"], ["1200.25"]]);
    await csv(column("1,5"), "types={'v': 'DOUBLE'}, thousands=','").error("SELECT sum(v) FROM t");
  });

  it("does not order the numbers of a nested value as text", async () => {
    const data = file("t.json", '[{"o": {"v": "100", "w": "20", "n": 100, "m": 20}}]');
    assert.match((await data.error("SELECT o.v < o.w FROM t")).message, /column o has text that looks like a number/);
    assert.match((await data.error("FROM t ORDER BY o.v")).message, /column o has text that looks like a number/);
    assert.deepEqual(await data.rows("SELECT o.n < o.m FROM t"), [["false"]]);
  });

  it("checks the order of a nested field however it is reached, and whatever made it text", async () => {
    const data = file("t.json", '[{"o": {"v": "100", "day": "13/02/2026", "n": 5, "l": ["100", "20"]}}]');
    const fields = ["o['v']", "o.l[1]", "o['l'][-1]", "(o).v", "(o->>'v')", "struct_extract(o, 'v')", "o.day"];
    for (const field of fields) {
      for (const sql of [`SELECT ${field} < '20' FROM t`, `FROM t ORDER BY ${field}`])
        assert.match((await data.error(sql)).message, /column o has text that looks like a number/, sql);
    }
    const sound = "SELECT o['n'] < 20, (o)['n'] < 20, o.l[1]::INT > o.l[2]::INT FROM t ORDER BY o['n']";
    assert.deepEqual(await data.rows(sound), [["true", "true", "true"]]);
    const gap = file("t.json", '[{"o": {"v": 100, "w": 20}}, {"o": {"v": "n/a", "w": "n/a"}}]');
    assert.match((await gap.error("SELECT o.v <= o.w FROM t")).message, /column o has text that looks like a number/);
  });

  it("does not read one file of a glob in the way of the others", async () => {
    const glob = (first: string, second: string, options?: string): Folder =>
      new Folder({ "0.csv": first, "1.csv": second }, [fileRelation("*.csv", { options })]);
    const [dayFirst, monthFirst] = [column("13/01/2026", "14/01/2026"), column("01/14/2026", "01/02/2026")];
    const sql = "SELECT count(*) FROM t WHERE id = 1 AND v < '2026-01-20'";
    const { message, details } = await glob(dayFirst, monthFirst).error(sql);
    assert.match(message, /^1\.csv, line 2: column v has dates that this file writes in another way/);
    assert.deepEqual(await glob(dayFirst, monthFirst, details.suggestedOptions?.[0]).rows(sql), [["1"]]);
    const numbers = glob(column("2.50", "3.50"), "id;v\n1;1.234\n2;2,5\n");
    assert.match((await numbers.error("SELECT max(v) FROM t WHERE id = 1")).message, /^1\.csv, line 3: .* this file/);
  });

  it("places an error on the word that the user wrote, after columns that were rewritten", async () => {
    const sql = "SELECT 'é', sum(v), max(CAST(v AS STRING)), nope FROM t";
    const { details } = await csv(column("1,5", "2,5", "x")).error(sql);
    assert.equal(details.position, sql.indexOf("nope"));
  });

  it("names the odd cell that a query comes to, and quotes it only where cells may show", async () => {
    const data = csv(column("1", "Total", "2", "3", "ann@example.com"));
    const { message, details } = await failure(data.rows("SELECT sum(v) FROM t WHERE v <> 'Total'"));
    assert.match(message, /^t\.csv, line 6: column v holds numbers/);
    assert.doesNotMatch(message, /ann/);
    assert.match(details.withCells ?? "", /'ann@example\.com'/);
  });

  it("reads the values that follow thousands of odd cells", async () => {
    const data = csv(column(...Array.from({ length: 6_000 }, (_, at) => (at % 3 ? "2" : `C${at}`)), "0.125", "1,5"));
    assert.deepEqual(await data.rows("SELECT sum(v) = 8000.125 FROM t WHERE v NOT LIKE 'C%' AND id <= 6000"), [
      ["true"],
    ]);
    assert.match((await data.error("SELECT sum(v) FROM t WHERE id > 6000")).message, /olumn v holds numbers/);
  });

  it("lists no names from a first line that may be data with an odd cell", async () => {
    const { message } = await csv("ZEBRA,pending\nb,5\nc,6\n").error("SELECT amount FROM t");
    assert.match(message, /amount/);
    assert.doesNotMatch(message, /ZEBRA|pending/i);
  });

  it("suggests no name from a first line that may be data", async () => {
    const rules = [
      "use: not_null(name)",
      "expect: name <> ''",
      "expect: t.name <> ''",
      "failed_rows: SELECT nama FROM t",
    ];
    for (const verdict of await verdicts("Nate,Paris\nAnn,Rome\n", rules)) {
      assert.match(verdict, /^error .*nam[ea]/);
      assert.doesNotMatch(verdict, /Nate|Paris/i);
    }
    assert.match((await verdicts("nome,n\nAnn,5\n", rules.slice(0, 1))).join(), /Did you mean nome\?/);
  });
});
