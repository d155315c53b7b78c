import assert from "node:assert/strict";
import type { Table } from "../../server/src/language/sql/catalog";
import { TestProject } from "../support/project";
import { cleanUpFolders, csv } from "./support";

const lines = (text: string): string => `${text.replaceAll(" / ", "\n")}\n`;
const namesOf = ({ columns }: Table): string => columns.map(({ name }) => name).join();
const TABLE = "id,name,amount / 1,Ann,5 / 2,Bob,7";
const SETTINGS = Array.from({ length: 22 }, (_, at) => `setting ${at},${at % 2 ? "on" : at}`).join(" / ");

describe("the header of a CSV file", () => {
  cleanUpFolders();

  it("may not come again among the rows, unless header=true says that the first is the only one", async () => {
    const rows = "Ann,Paris\nBob,Rome\n".repeat(2_000);
    for (const header of ["name,city\n", '"name","city"\n', "\ufeffname,city\n", '\ufeff"name","city"\n']) {
      const joined = (header + rows).repeat(2);
      const { message } = await csv(joined).error();
      assert.match(message, /^t\.csv, line 4,002: the row repeats the header.*`options: header=true`/);
      assert.equal((await csv(joined, "header=true").rows()).length, 8_001);
    }
  });

  const FOUND: Record<string, [text: string, names: string, rows: number, skipped?: string]> = {
    "a heading over one column": [
      `,,Spend in July, / ${TABLE.replaceAll(" /", ", /")},`,
      "id,name,amount",
      2,
      "line 1 is",
    ],
    "a title with a comma": [`Export of Friday, 3 May / ${TABLE}`, "id,name,amount", 2, "line 1 is"],
    "a title with as many fields": ["Export of Friday, 3 May / name,n / Ann,1 / Bob,2", "name,n", 2, "line 1 is"],
    "many lines of settings": [`${SETTINGS} / ${TABLE}`, "id,name,amount", 2, "lines 1 to 22 are"],
    "settings that start with words": [
      `Meter,Fluke / Range,10 / Day,2026-01-05 / Mode,auto / ${TABLE}`,
      "id,name,amount",
      2,
      "lines 1 to 4 are",
    ],
    "a bank's balances": [
      `Account:,Main / Available,5.50 / Ledger,6.50 /  / ${TABLE}`,
      "id,name,amount",
      2,
      "lines 1 to 4 are",
    ],
    "notes of several widths": [
      `See,notes,,, / at,the,top,, / or,,,so, / id,a,b,c,d / 1,2,3,4,5`,
      "id,a,b,c,d",
      1,
      "lines 1 to 3 are",
    ],
    "a heading over a group": [",,Sales, / id,name,Q1,Q2 / 1,Ann,5,6", "id,name,Q1,Q2", 1, "line 1 is"],
    "a title over text": ["All our shops / name,city / Ann,Paris", "name,city", 1, "line 1 is"],
    "years as names": ["land,2025,2026 / FR,1.5,2 / IT,3,4", "land,2025,2026", 2],
    "months as names": ["land,Jan-26,Feb-26 / FR,1.5,2", "land,Jan-26,Feb-26", 1],
    "names written as a comment": ["# from the lab / # name,city / Ann,Paris", "# name,city", 1, "line 1 is"],
    "a comment with as many fields": ["# a,b / name,n / Ann,1", "name,n", 1, "line 1 is"],
    "# as a name": ["#,name / a,Ann / b,Bob", "#,name", 2],
    "an index with no name": [",name,city / a,Ann,Paris / b,Bob,Rome", "column0,name,city", 2],
    "an odd cell in the first row": ["name,n / Ann,open / Bob,5 / Cy,6", "name,n", 3],
    "odd cells in a later row": ["n,m / 1,2 / open,late / 3,4", "n,m", 3],
    "an index over one column": [",Total amount / Gas,5 / Oil,6", "column0,Total amount", 2],
    "depths as names": ["day,10,20,30 / 2026-01-05,1,2,3", "day,10,20,30", 1],
    "an odd cell in one column": ["Total amount / open / 5 / 6", "Total amount", 3],
    "one of its names again": ["name,n,m / Ann,1,2 / name,3,4 / Bob,5,6", "name,n,m", 3],
    "its only name again": ["word / verb / word / noun", "word", 3],
    "units under it": ["A,B,Well / 0s,0s, / 24.8 °C,25.1 °C,384 well / 0.4,0.3,A1 / 0.5,0.2,A2", "A,B,Well", 4],
    "numbered settings": [
      `key1,value1 / key2,value2 / key3,value3 / ${TABLE}`,
      "id,name,amount",
      2,
      "lines 1 to 3 are",
    ],
    "a bar in some values of one column": ["tags / a / b / c / d|e / f|g", "tags", 5],
    "two odd cells beside a value": ["id,v,w / 1,ND,NQ / 2,5,6", "id,v,w", 2],
    "one setting": [`Exported,2026-01-05 / ${TABLE}`, "id,name,amount", 2, "line 1 is"],
    "a note beside one column": ["name, / Ann, /  / Bob,new / Cy,", "name,column1", 3],
    "a note beside one row": ["name,city, / Ann,Paris,new / Bob,Rome, / Cy,Oslo,", "name,city,column2", 3],
  };
  for (const [title, [text, names, rows, skipped]] of Object.entries(FOUND)) {
    it(`is found with ${title}`, async () => {
      const data = csv(lines(text));
      const table = await data.table();
      assert.deepEqual([namesOf(table), (await data.rows()).length], [names, rows]);
      assert.equal(/^In t\.csv, (.*) skipped/.exec(table.notes?.join() ?? "")?.[1], skipped);
    });
  }

  /** Each choice, with the number of rows that it gives. */
  const ASKED: Record<string, [text: string, line: number, choices: Record<string, number>]> = {
    "two tables": ["id,v / 1,-5 / 2,-7 / id,v,w / 3,1,x / 4,2,y / 5,3,z", 4, { "skip=3": 3 }],
    "two tables with other names": ["k,v / a,-5 / b,-7 / key,n,w / c,1,x / d,2,y", 4, { "skip=3": 2 }],
    "a table of text above another": ["name,city / Ann,Paris / Bob,Rome /  / k,n,m / q,1,2", 5, { "skip=4": 1 }],
    "rows that grow wider": ["name,city / Ann,Paris / Cy,Oslo,extra / Di,Bern,5 / Ed,Riga,6", 3, { "skip=2": 2 }],
    "an index, then an odd cell": [",Amount / Rent,open / Gas,5 / Oil,6", 2, { "skip=1": 2, "skip=0": 3 }],
    "too few names, then odd cells": ["Item,Amount / Rent,open,oops / Gas,5,7 / Oil,6,8", 2, { "skip=1": 2 }],
    "n/a in the first row": ["open,Tea,n/a / 2026-01-01,a,5", 1, { "header=false": 2, "header=true": 1 }],
    "a limit in the first row": ["S1,<0.5 / S2,5 / S3,6", 1, { "header=false": 3, "header=true": 2 }],
    "settings as wide as the table": [
      `${SETTINGS} / time,volts / 0,1.5 / 1,2.5`,
      23,
      { "skip=22": 2, "skip=0, header=false": 25, "skip=0, header=true": 24 },
    ],
    "merged names": ["id,name,Sales, / ,,Q1,Q2 / 1,Ann,5,6 / 2,Bob,7,8", 2, { "skip=1": 2, "skip=0": 3 }],
    "three lines of names": [
      "id,kind,,,, / ,,Sales,,Cost, / ,,Q1,Q2,Q1,Q2 / 1,a,5,6,7,8 / 2,b,5,6,7,8",
      3,
      { "skip=2": 2, "skip=0": 4 },
    ],
    "one name over text": ["name,, / Ann,Paris,FR / Bob,Rome,IT", 2, { "skip=1": 1, "skip=0": 2 }],
    "one name over numbers": [
      "name,, / Ann,1,2 / Bob,3,4",
      1,
      { "skip=0": 2, "skip=1, header=false": 2, "skip=1, header=true": 1 },
    ],
    "a title with commas over text": ["Shops,towns,lands / name,city / Ann,Paris", 2, { "skip=1": 1 }],
    "a sentence as wide as the text": [
      "Export of Friday, 3 May / name,city / Ann,Paris",
      2,
      { "skip=1": 1, "skip=0": 2 },
    ],
    "a title over a nil return": [
      "Minister,,April to June, / DATE,FROM,GIFT,VALUE / Nil return,,,",
      2,
      { "skip=1": 1, "skip=0": 2 },
    ],
    "too few names": ["name,city / Ann,Paris,FR / Bob,Rome,IT", 2, { "skip=1": 1 }],
    "a title with more fields": [`Sales,by shop,day,and,item / ${TABLE}`, 2, { "skip=1": 2 }],
    "numbered wells under notes": [
      "run.skax,,, / Plate 1,,, / RLU,1,2,3 / A,1.5,7,2 / B,9,2.5,4",
      3,
      { "skip=2, header=true": 2, "skip=2, header=false": 3, "skip=0": 4 },
    ],
    "text that comes again": ["Ann,Paris / Bob,Rome / Cy,Paris", 1, { "header=false": 3, "header=true": 2 }],
    "an odd cell that comes again": ["Ann,open / Bob,5 / Cy,open / Di,6", 1, { "header=false": 4, "header=true": 3 }],
    "email addresses": ["Ann,a@x.org / Bob,bob@y.com", 1, { "header=false": 2, "header=true": 1 }],
    "codes of one shape": ["AB-123,Ann / C-45,Bob", 1, { "header=false": 2, "header=true": 1 }],
    "text that starts alike": ["run,v. to go / sit,v. to rest", 1, { "header=false": 2, "header=true": 1 }],
    "# as the separator": ["id#street / 1#High / 2#Low, 5", 3, { "delim='#'": 2, "delim=';'": 2 }],
    "only floats": ["1.5e+00,2.0e+00 / 2.5e+00,3.0e+00", 1, { "header=false": 2, "header=true": 1 }],
    "a NaN in the first row": [
      "2026-02-28,1:00:00,NaN / 2026-03-01,2:00:00,1.5",
      1,
      { "header=false": 2, "header=true": 1 },
    ],
    "a year in the first row": ["2025,5.5 / 2026,6", 1, { "header=false": 2, "header=true": 1 }],
    "money in the first row": ['Ann,$5.00 / Bob,"$1,200.00"', 1, { "header=false": 2, "header=true": 1 }],
    "addresses alone": ["10.0.0.1 / 127.0.0.1", 1, { "header=false": 2, "header=true": 1 }],
    "one row alone": ["1,Ann,2.5", 1, { "header=false": 1, "header=true": 0 }],
    "comments under the header": ["id,n,m / # by the meter / 1,5,6 / 2,7,8", 2, { "comment='#'": 2 }],
    "no header and a short row": [
      "1,2 / 3,4 / 5",
      1,
      { "header=false, null_padding=true": 3, "header=true, null_padding=true": 2 },
    ],
  };
  for (const [title, [text, line, choices]] of Object.entries(ASKED)) {
    it(`is asked for with ${title}, and each choice reads the file`, async () => {
      const error = await csv(lines(text)).error("SELECT count(*) FROM t");
      assert.match(error.message, new RegExp(`^t\\.csv, line ${line}: `));
      assert.deepEqual(error.details.suggestedOptions, Object.keys(choices));
      for (const [options, rows] of Object.entries(choices)) {
        assert.deepEqual(await csv(lines(text), options).rows("SELECT count(*) FROM t"), [[String(rows)]], options);
      }
    });
  }

  it("is not said to be a title before the rows are said to have too many fields", async () => {
    for (const text of ["Item,Amount / Rent,TBC,oops / Gas,5,7", "Name,Amount / Smith, John,TBC / Lee, Ann,5"]) {
      const { message } = await csv(lines(text)).error();
      assert.match(message, /^t\.csv, line 2: the row has 3 fields, but line 1 has 2\. If that is the header, add /);
    }
  });

  it("has `check` say which lines were skipped, and suggest no name that may be data", () => {
    const dataset = (name: string): string =>
      `dataset ${name}\n  file: ${name}.csv\n  rule r\n    expect: name <> ''\n`;
    const project = new TestProject({
      "a.csv": lines(`Orders /  / ${TABLE}`),
      "b.csv": lines("Nate,Paris / Ann,Rome"),
      "r.dqrule": dataset("a") + dataset("b"),
    });
    const { stdout } = project.cli(["check"]);
    assert.match(stdout, /In a\.csv, lines 1 to 2 are skipped: the header is on line 3\./);
    assert.match(stdout, /b has no column "name"/);
    assert.doesNotMatch(stdout, /Nate|Paris/);
  });

  it("comes with no advice that leads to another error", async () => {
    const { message, details } = await csv(lines("a,b / 1,2 / 3 / 4,5,6 / 7,8")).error();
    assert.equal(message, "t.csv, line 3: the row has 1 field, but the header has 2.");
    assert.equal(details.suggestedOptions, undefined);
  });
});
