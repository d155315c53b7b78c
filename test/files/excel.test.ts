import assert from "node:assert/strict";
import { crc32 } from "node:zlib";
import { strFromU8, strToU8, zipSync } from "fflate";
import { TestProject } from "../support/project";
import { cleanUpFolders, file, type Folder } from "./support";
import { column, number, partsOf, row, text, workbook, type WorkbookParts } from "./workbook";

const sheet = (rows: string, parts: Partial<WorkbookParts> = {}, options?: string): Folder =>
  file("t.xlsx", workbook({ sheets: { S: rows }, ...parts }), { options });
const valuesOf = async (data: Folder): Promise<unknown[]> => (await data.rows()).flat();

/** A zip file as programs that stream write it: the sizes follow each part, here with no signature before them. */
function zipWithBareDescriptors(parts: Record<string, Uint8Array>): Buffer {
  const words = (...values: number[]): Buffer => Buffer.from(Uint32Array.from(values).buffer);
  const halves = (...values: number[]): Buffer => Buffer.from(Uint16Array.from(values).buffer);
  let [body, directory] = [Buffer.alloc(0), Buffer.alloc(0)];
  for (const [path, bytes] of Object.entries(parts)) {
    const [name, sizes] = [Buffer.from(path), words(crc32(bytes), bytes.length, bytes.length)];
    const [start, lengths] = [halves(20, 8, 0, 0, 33), halves(name.length, 0)];
    const entry = [words(0x02014b50), halves(20), start, sizes, lengths, halves(0, 0, 0), words(0, body.length), name];
    directory = Buffer.concat([directory, ...entry]);
    body = Buffer.concat([body, words(0x04034b50), start, words(0, 0, 0), lengths, name, bytes, sizes]);
  }
  const count = Object.keys(parts).length;
  const end = [words(0x06054b50), halves(0, 0, count, count), words(directory.length, body.length), halves(0)];
  return Buffer.concat([body, directory, ...end]);
}

describe("Excel workbooks", () => {
  cleanUpFolders();

  it("refuses a row that repeats the header", async () => {
    const part = row(text("id"), text("amount")) + row(number(1), number(5));
    assert.match((await sheet(part + part).error()).message, /row 3: the row repeats the header/);
  });

  describe("a cell with no value", () => {
    const CELLS: Record<string, [string, string?]> = {
      "an error": ['<c t="e"><v>#REF!</v></c>'],
      "a formula that gives an error": ['<c t="e"><f>1/0</f><v>#DIV/0!</v></c>'],
      "a formula with no saved result": ["<c><f>A2-9</f></c>"],
      "a formula as openpyxl saves it": ["<c><f>A2-9</f><v /></c>"],
      "a formula as XlsxWriter saves it": [
        "<c><f>A2-9</f><v>0</v></c>",
        '<calcPr calcId="124519" fullCalcOnLoad="1"/>',
      ],
    };
    const RULES = ["use: non_negative(v)", "use: finite(v)", "expect: v >= 0", "forbid: v < 0"];
    const outcomesOf = async (cell: string, settings?: string): Promise<string[]> => {
      const rules = RULES.map((rule, at) => `  rule r${at}\n    ${rule}\n`).join("");
      const { results } = await new TestProject({
        "t.xlsx": workbook({ sheets: { S: column(number(5), cell, number(7)) }, settings }),
        "t.dqrule": `dataset t\n  file: t.xlsx\n${rules}`,
      }).run();
      return RULES.map((_, at) => results.find(({ id }) => id === `t.r${at}`)?.outcome ?? "missing");
    };

    for (const [name, [cell, settings]] of Object.entries(CELLS)) {
      it(`keeps its row, and is no pass: ${name}`, async () => {
        const data = sheet(column(number(5), cell, number(7)), { settings });
        assert.deepEqual(await data.rows("SELECT count(*) FROM t"), [["3"]]);
        for (const outcome of await outcomesOf(cell, settings)) assert.match(outcome, /^(fail|error)$/);
      });
    }

    it("is not a formula's result of zero, or of no text", async () => {
      assert.deepEqual(await outcomesOf("<c><f>A2-5</f><v>0</v></c>"), ["pass", "pass", "pass", "pass"]);
      const rows = row(text("id"), text("v")) + row(number(1), '<c t="str"><f>""</f><v></v></c>');
      assert.deepEqual(await sheet(rows).rows(), [["1", null]]);
    });
  });

  describe("dates and times", () => {
    const CASES: readonly (readonly [string | number, number, string])[] = [
      [14, 46353, "2026-11-27"],
      [31, 46353, "2026-11-27"],
      ["[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy", 46353, "2026-11-27"],
      [22, 46353 + 86_399.997 / 86_400, "2026-11-27 23:59:59.997"],
      [22, 46353 + 37_230 / 86_400, "2026-11-27 10:20:30"],
      [14, 59, "1900-02-28"],
      [14, 61, "1900-03-01"],
      [21, 0.75, "18:00:00"],
      [20, 46353.75, "2026-11-27 18:00:00"],
      [46, 1.5, "36:00:00"],
      ["[h]:mm", 1.5, "36:00:00"],
      ["h:mm", 1.5, "36:00:00"],
      ["0.0&quot; days&quot;", 1.5, "1.5"],
      ["[&gt;100][Red]0;0", 46353, "46353"],
      [14, 20261127, "20261127"],
    ];
    for (const [format, days, expected] of CASES) {
      it(`reads ${days} in the format ${format} as ${expected}`, async () => {
        assert.deepEqual(await valuesOf(sheet(column(number(days, 1)), { formats: [format] })), [expected]);
      });
    }

    it("counts from 1904 where the workbook says so", async () => {
      for (const flag of ["1", "true"]) {
        const settings = `<workbookPr date1904="${flag}"/>`;
        assert.deepEqual(await valuesOf(sheet(column(number(44891, 1)), { formats: [14], settings })), ["2026-11-27"]);
      }
    });

    it("reads a time that is stored as text the same in every zone", async () => {
      const cells = ["2026-11-27T08:00:00", "2026-11-27T09:30:00.000Z"].map((iso) => `<c t="d"><v>${iso}</v></c>`);
      const { TZ } = process.env;
      process.env.TZ = "Asia/Tokyo";
      try {
        assert.deepEqual(await valuesOf(sheet(column(...cells))), ["2026-11-27 08:00:00", "2026-11-27 09:30:00"]);
      } finally {
        if (TZ === undefined) delete process.env.TZ;
        else process.env.TZ = TZ;
      }
    });
  });

  it("reads text in runs, with escapes, and without its pronunciation", async () => {
    const strings = [
      '<r><t>a </t></r>\n<r><rPr><b/></rPr><t xml:space="preserve">&lt;b&gt;</t></r>',
      "<t>東京</t><rPh><t>トウキョウ</t></rPh>",
      "<t>&#128512;&#x1F600;&amp;amp;</t>",
      "<t>one_x000D_\r\ntwo _x005F_x000D_</t>",
    ];
    const cells = strings.map((_, at) => `<c t="s"><v>${at}</v></c>`);
    assert.deepEqual(await valuesOf(sheet(column(...cells), { strings })), [
      "a <b>",
      "東京",
      "😀😀&amp;",
      "one\r\ntwo _x000D_",
    ]);
  });

  it("keeps long integers apart", async () => {
    const keys = ["12345678901234567891", "12345678901234567892"];
    assert.deepEqual(await valuesOf(sheet(column(...keys.map((key) => number(key))))), keys);
  });

  it("places cells by their references, under any prefix", async () => {
    const rows = `${row(text("a"), text("b"), text("c"))}<row r="7"><c r="A7"><v>1</v></c><c r="C7"><v>3</v></c></row>`;
    const parts = partsOf({ sheets: { S: rows } });
    const prefixed = strFromU8(parts["xl/s0.xml"] ?? new Uint8Array()).replace(/<\/?/g, "$&x:");
    const data = file("t.xlsx", Buffer.from(zipSync({ ...parts, "xl/s0.xml": strToU8(prefixed) })));
    assert.deepEqual(await data.rows(), [["1", null, "3"]]);
  });

  it("reads a sheet whose tags and characters are cut between chunks", async () => {
    const cells = Array.from({ length: 5_000 }, (_, at) =>
      text(`é€😀${at}`).replace("<c", `<c note="${">".repeat(at % 50)}"`),
    );
    const found = await sheet(column(...cells)).rows("SELECT count(*), sum(replace(v, 'é€😀', '')::INT) FROM t");
    assert.deepEqual(found, [["5000", String((4_999 * 5_000) / 2)]]);
  });

  it("passes over a chart sheet, and a sheet with formats but no values", async () => {
    const sheets = { Chart: null, Spare: row('<c r="XFD1" s="0"/>'), Data: column(number(1)) };
    assert.deepEqual(await file("t.xlsx", workbook({ sheets })).rows(), [["1"]]);
  });

  it("asks where the table starts, and each choice reads the sheet", async () => {
    const wells = row(text("RLU"), number(1), number(2), number(3));
    const rows = row(text("run.skax")) + row(text("Plate 1")) + wells + row(text("A"), number(9), number(4), number(7));
    const { message, details } = await sheet(rows).error();
    assert.match(message, /^t\.xlsx, sheet S, row 3: the table may start here, or on row 1\./);
    assert.deepEqual(details.suggestedOptions, ["skip=2, header=true", "skip=2, header=false", "skip=0"]);
    const counts = details.suggestedOptions.map((options) => sheet(rows, {}, options).rows("SELECT count(*) FROM t"));
    assert.deepEqual((await Promise.all(counts)).flat(2), ["1", "2", "3"]);
  });

  it("reads a zip file whose descriptors have no signature", async () => {
    const bytes = zipWithBareDescriptors(partsOf({ sheets: { S: column(number(1)) } }));
    assert.deepEqual(await file("t.xlsx", bytes).rows(), [["1"]]);
  });

  it("refuses a sheet that is cut short, or that names a text it lacks", async () => {
    const parts = partsOf({ sheets: { S: column(number(1), number(2)) } });
    const cut = strToU8(`<worksheet><sheetData>${column(number(1))}`);
    assert.match(
      (await file("t.xlsx", Buffer.from(zipSync({ ...parts, "xl/s0.xml": cut }))).error()).message,
      /damaged/,
    );
    assert.match((await sheet(column('<c t="s"><v>3</v></c>')).error()).message, /damaged/);
  });

  describe("past a limit", () => {
    it("refuses a cell far to the right", async () => {
      const rows = `${column(number(1))}<row r="50000"><c r="XFD50000"><v>1</v></c></row>`;
      assert.equal(
        (await sheet(rows).error()).message,
        "t.xlsx, sheet S, row 50,000: there is a cell past column 10,000, the last that a dataset can have.",
      );
    });

    it("refuses a sheet that is both wide and long", async () => {
      const rows = column(...Array.from({ length: 6_000 }, () => number(1))) + row('<c r="NAA1"><v>1</v></c>');
      assert.match((await sheet(rows).error()).message, /spans 9,491 columns, and more than 50,000,000 cells/);
    });

    it("refuses a zip bomb, whether or not it tells its size", async () => {
      const bomb = workbook({ sheets: { S: Buffer.alloc(51_000_000, "<row/>") } });
      assert.match((await file("t.xlsx", bomb).error()).message, /unpacks to more than 50,000,000 bytes/);
      const sizeInDirectory = bomb.lastIndexOf("xl/s0.xml") - 22;
      bomb.writeUInt32LE(1_000, sizeInDirectory);
      assert.match((await file("t.xlsx", bomb).error()).message, /damaged/);
    });

    it("refuses too many texts by the count that comes before them", async () => {
      const parts = partsOf({ sheets: { S: column(number(1)) } });
      const bytes = zipSync({ ...parts, "xl/strings.xml": strToU8('<sst uniqueCount="5000001"></sst>') });
      assert.match((await file("t.xlsx", Buffer.from(bytes)).error()).message, /more than 5,000,000 different texts/);
    });

    it("refuses one long text that fills many cells", async () => {
      const rows = row(...Array.from({ length: 1_000 }, () => '<c t="s"><v>0</v></c>'));
      const data = sheet(rows, { strings: [`<t>${"x".repeat(600_000)}</t>`] });
      assert.match((await data.error()).message, /more than 300,000,000 bytes of text/);
    });
  });
});
