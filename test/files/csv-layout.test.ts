import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { cleanUpFolders, csv, csvLine, file } from "./support";

const CLEAN = 'id,name,amount,day\n1,"Smith, Zoë",1.50,2026-01-31\n2,,-1234.25,2026-02-01\n3,"5"" nail",,2026-02-02\n';
const ROWS = [
  ["1", "Smith, Zoë", "1.50", "2026-01-31"],
  ["2", null, "-1234.25", "2026-02-01"],
  ["3", '5" nail', null, "2026-02-02"],
];
const separated = (delim: string): string => CLEAN.replace(/,(?! )/g, delim);

describe("a CSV file as people save it", () => {
  cleanUpFolders();

  const SAME: Record<string, string> = {
    clean: CLEAN,
    semicolons: separated(";"),
    tabs: separated("\t"),
    bars: separated("|"),
    "a byte-order mark": `\ufeff${CLEAN}`,
    "a byte-order mark before a quote": `\ufeff${CLEAN.replace("id", '"id"')}`,
    CRLF: CLEAN.replaceAll("\n", "\r\n"),
    "CR alone": CLEAN.replaceAll("\n", "\r"),
    "mixed line ends": CLEAN.replace("31\n", "31\r\n"),
    "no last line end": CLEAN.trimEnd(),
    "decimal commas": separated(";").replaceAll(".", ","),
    "decimal commas and thousands": separated(";").replaceAll(".", ",").replace("1234", "1.234"),
    "thousands in quotes": CLEAN.replace("-1234.25", '"-1,234.25"'),
    "empty lines": `\n${CLEAN.replaceAll("\n", "\n\n")}`,
    "a last row of separators": `${separated(";")};;;\n`,
    "rows of spaces and too few separators": CLEAN.replace("31\n", "31\n   \n,\n"),
    "a title": `Orders\n${CLEAN}`,
    "a padded title and an empty row": `Orders of 2026;;;\n;;;\n${separated(";")}`,
    "a title with a comma": `Orders, all shops\nExported:,2026-02-03\n\n${CLEAN}`,
    "comments at the top": `# made by a, b, c, d, e\n${CLEAN}`,
    "Excel's sep line": `sep=;\n${separated(";")}`,
    "spaces in the header": CLEAN.replace("id,name,amount", " id , name,amount\u00a0"),
    "spaces around numbers": CLEAN.replace("1.50", " 1.50 "),
    "a space after each separator": separated(", "),
    "headings over groups of columns": `,Who,,\n\n${CLEAN}`,
    "a typographic minus": CLEAN.replace("-1234", "\u22121234"),
    "a space before a quote": CLEAN.replace(',"Smith', ', "Smith'),
    "a quote inside a bare field": CLEAN.replace('"5"" nail"', '5" nail'),
    "an unused last column": CLEAN.replaceAll("\n", ",\n"),
    "a separator after every row": CLEAN.replace(/(\d)\n/g, "$1,\n"),
    "days first": CLEAN.replace(/(\d{4})-(\d\d)-(\d\d)/g, "$3/$2/$1"),
    "months first": CLEAN.replace(/(\d{4})-0(\d)-0?(\d+)/g, "$2/$3/$1"),
    "dates with dots": CLEAN.replace(/(\d{4})-(\d\d)-(\d\d)/g, "$3.$2.$1"),
    "named months": CLEAN.replace(/2026-01-(\d\d)/, "$1-Jan-2026").replace(/2026-02-(\d\d)/g, "$1-FEB-2026"),
  };
  for (const [title, text] of Object.entries(SAME)) {
    it(`gives the clean file's rows with ${title}`, async () => {
      const data = csv(text);
      assert.equal(await data.kinds(), "id integer, name text, amount decimal, day date");
      assert.deepEqual(await data.rows(), ROWS);
    });
  }

  it("reads the same however a spreadsheet saves it again", async () => {
    const orders = [
      { name: "Smith; Zoë", amount: 1.5, day: new Date("2026-01-31") },
      { name: "Lee, Al", amount: -1234.25, day: new Date("2026-02-01") },
      { name: "Cy", amount: 20000, day: new Date("2026-03-14") },
    ];
    const MONEY: Intl.NumberFormatOptions[] = [
      { useGrouping: false },
      { minimumFractionDigits: 2 },
      { style: "currency", currency: "EUR" },
      { style: "currency", currency: "USD", currencySign: "accounting" },
    ];
    const saving = fc.record({
      locale: fc.constantFrom("en-US", "en-GB", "de-DE", "fr-FR", "sv-SE"),
      money: fc.constantFrom(...MONEY),
      year: fc.constantFrom("numeric" as const, "2-digit" as const),
      delim: fc.constantFrom(",", ";", "\t"),
      newline: fc.constantFrom("\n", "\r\n"),
      mark: fc.constantFrom("", "\ufeff"),
      title: fc.constantFrom([], [["Orders", "", ""]]),
      unused: fc.constantFrom([], [""]),
    });
    const property = fc.asyncProperty(saving, async ({ locale, money, year, delim, newline, mark, title, unused }) => {
      const days = {
        timeZone: "UTC",
        day: "2-digit",
        month: "2-digit",
        year: locale === "sv-SE" ? "numeric" : year,
      } as const;
      const rows = orders.map(({ name, amount, day }) => [
        name,
        amount.toLocaleString(locale, money),
        day.toLocaleDateString(locale, days),
      ]);
      const lines = [...title, ["name", "amount", "day"], ...rows, ["", "", ""]];
      const text = mark + lines.map((cells) => csvLine([...cells, ...unused], delim) + newline).join("");
      const data = csv(text);
      assert.deepEqual(
        await data.rows("SELECT name, amount::DOUBLE, day FROM t"),
        orders.map(({ name, amount, day }) => [name, String(amount), day.toISOString().slice(0, 10)]),
      );
    });
    await fc.assert(property, { seed: 13, numRuns: 50 });
  }).timeout(120_000);

  it("reads a large file whose first quote comes late", async () => {
    const data = csv(`n,note\n${"1,plain text\n".repeat(100_000)}${'"2.5","a, b"\n'.repeat(1_000)}`);
    assert.deepEqual(await data.rows("SELECT count(*), sum(n), min(note) FROM t"), [["101000", "102500.0", "a, b"]]);
  });

  it("finds a column whose header is in another case", async () => {
    assert.deepEqual(await csv(CLEAN.replace("amount", "AMOUNT")).rows('SELECT sum("amount") FROM t'), [["-1232.75"]]);
  });

  it("reads a compressed file", async () => {
    assert.deepEqual(await file("t.csv.gz", gzipSync(CLEAN)).rows(), ROWS);
  });

  it("keeps line breaks in names and values apart from those between rows", async () => {
    const data = csv('\ufeff"first\nname",n\n"a\n\nb",1\n');
    assert.equal(await data.kinds(), "first name text, n integer");
    assert.deepEqual(await data.rows(), [["a\n\nb", "1"]]);
  });

  it("names repeated and unnamed columns", async () => {
    assert.equal(await csv(",a,A\n0,x,y\n").kinds(), "column0 integer, a text, A_1 text");
    assert.equal(await csv("a,column1\n1,\n").kinds(), "a integer, column1 other");
    assert.equal(await csv("Paid (EUR),b\n1,2\n", "normalize_names=true").kinds(), "paid_eur integer, b integer");
    assert.equal(await csv("a,b\n1,2\n", "columns={'x': 'VARCHAR', 'y': 'DOUBLE'}").kinds(), "x text, y float");
  });

  it("takes an empty line between the values of a single column for NULL", async () => {
    assert.deepEqual(await csv('email\na\n\nb\n""\n\n\n').rows(), [["a"], [null], ["b"], [null]]);
  });

  it("does not split a single column at a separator inside its values", async () => {
    assert.deepEqual(await csv("tags\na|b\nc|d\n").rows(), [["a|b"], ["c|d"]]);
  });

  const MALFORMED: Record<string, [text: string | Buffer, message: RegExp, options?: string[]]> = {
    "a long row": ["a,b\n1,2\n3,4,5\n6,7\n", /^t\.csv, line 3: the row has 3 fields, but the header has 2\.$/],
    "a long row whose last field is empty": ["a,b\n1,2\n3,4,\n", /line 3: the row has 3 fields/],
    "a short row": ['a,b\n"x\ny",2\n\n3\n', /line 5: the row has 1 field,/, ["null_padding=true"]],
    "a ragged first row": ["a,b\nx,y,z\np,1\nq,2\n", /line 2: the row has 3 fields/],
    "a quote left open": ['a,b\n1,2\n3,"x\n4,y\n', /line 3: a quote opens in this row/, ["quote=''"]],
    "backslash escapes": ['a,b\n1,"x\\"y"\n', /line 2: text follows the closing quote/, ["escape='\\'"]],
    "no header": ["1,Ann,2.5\n2,Bob,3\n", /line 1: the first row looks like data/, ["header=false", "header=true"]],
  };
  for (const [title, [text, message, options]] of Object.entries(MALFORMED)) {
    it(`is an error with ${title}, and the first option that it offers mends it`, async () => {
      const error = await csv(text).error("SELECT count(*) FROM t");
      assert.equal(error.code, "source");
      assert.match(error.message, message);
      assert.deepEqual(error.details.suggestedOptions, options);
      if (options) assert.ok((await csv(text, options[0]).rows()).length > 0);
    });
  }

  it("asks for the name of another encoding, and shows how the line would read", async () => {
    const READINGS: [bytes: Buffer, line: number, reading: string][] = [
      [Buffer.from("city\n\xa3\xf3d\x9f\n", "latin1"), 2, 'windows-1250 "Łódź"'],
      [Buffer.from("city\n\xa5\x78\xa5\x5f\n", "latin1"), 2, 'big5 "台北"'],
      [Buffer.from("\ufeffcity\nOslo\n", "utf16le"), 1, 'utf-16 "city"'],
    ];
    for (const [bytes, line, reading] of READINGS) {
      const { message, details } = await csv(bytes).error();
      assert.ok(
        message.startsWith(`t.csv, line ${line}: the file's encoding is not UTF-8. Name its encoding`),
        message,
      );
      assert.ok(details.withCells?.includes(reading), details.withCells);
      assert.ok(!message.includes(reading));
      assert.equal(details.suggestedOptions, undefined);
    }
  });

  it("reads other encodings when told", async () => {
    assert.deepEqual(await csv(Buffer.from(`\ufeff${CLEAN}`, "utf16le"), "encoding='utf-16'").rows(), ROWS);
    assert.deepEqual(await csv(Buffer.from("a\n\x80 Zo\xeb\n", "latin1"), "encoding='latin-1'").rows(), [["€ Zoë"]]);
  });

  it("follows the options for the layout", async () => {
    const data = csv(
      "junk,junk\n1:'a:b'\n% note\n2\n",
      "sep=':', quote='''', skip=1, header=false, comment='%',\nnames=['n', 's'], null_padding=true",
    );
    assert.equal(await data.kinds(), "n integer, s text");
    assert.deepEqual(await data.rows(), [
      ["1", "a:b"],
      ["2", null],
    ]);
  });

  it("refuses options that are unknown, malformed or would drop rows", async () => {
    const refusals: Record<string, RegExp> = {
      "delimm=';'": /no option delimm\. Did you mean delim\?/,
      "ignore_errors=true": /would hide bad rows/,
      "rejects_table='x'": /no option rejects_table/,
      "skip='many'": /write skip as in skip=2/,
      "delim=';') UNION SELECT 1 --": /unexpected \)/,
      "nullstr=['a'": /end too early/,
      "types={'id': 'INT), (SELECT 1'}": /write types as in/,
      "types={'amont': 'DOUBLE'}": /amont, which is not a column\. Did you mean amount\?/,
      "dateformat='%Q'": /cannot hold %Q/,
      "encoding='klingon'": /no encoding klingon/,
    };
    for (const [options, message] of Object.entries(refusals)) {
      assert.match((await csv(CLEAN, options).error()).message, message);
    }
  });

  it("is an empty dataset that fits any SQL when it has only a header, or nothing", async () => {
    for (const text of ["amount,name\n", "", "\n\n"]) {
      const data = csv(text);
      assert.equal((await data.table()).typeless, true);
      const sql = "SELECT count(*), count(*) FILTER (WHERE amount > 0 AND length(t.name) > 1) FROM t";
      assert.deepEqual(await data.rows(sql), [["0", "0"]]);
    }
  });
});
