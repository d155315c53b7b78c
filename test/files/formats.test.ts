import assert from "node:assert/strict";
import { utimesSync } from "node:fs";
import { join } from "node:path";
import writeWorkbook from "write-excel-file/node";
import { writeParquetHidingNaN } from "../support/parquet";
import { cleanUpFolders, failure, file, fileRelation, Folder, writeParquet } from "./support";

describe("file formats", () => {
  cleanUpFolders();

  it("finds NaN in Parquet whose min and max leave it out, as pyarrow's do", async () => {
    for (const path of ["t.parquet", "*.parquet"]) {
      const data = new Folder({}, [fileRelation(path)]);
      await writeParquetHidingNaN(join(data.root, "t.parquet"));
      assert.deepEqual(await data.rows("SELECT count_if(isnan(x)), count_if(x > 3) FROM t"), [["1", "1"]]);
    }
  });

  it("reads Parquet with its own types", async () => {
    const data = new Folder({}, [fileRelation("day=1/t.parquet")]);
    await writeParquet(data, "day=1/t.parquet", "SELECT 9007199254740993 id, 1.50 amount, '007' code");
    assert.equal(await data.kinds(), "id integer, amount decimal, code text");
    assert.deepEqual(await data.rows(), [["9007199254740993", "1.50", "007"]]);
    assert.match((await file("t.parquet", "a,b\n1,2\n3,4\n").error()).message, /^Cannot read Parquet: .*t\.parquet/);
  });

  describe("JSON", () => {
    const OBJECTS = [
      '{"n": 9007199254740993.01, "code": "12", "day": "2026-01-31", "s": ""}',
      '{"n": 0.1, "late": true, "s": null}',
    ];
    const FILES = {
      "t.json": `[\n${OBJECTS.join(",\n")}\n]`,
      "t.jsonl": `\ufeff${OBJECTS.join("\r\n\r\n")}`,
      "lines.json": OBJECTS.join("\n"),
    };
    for (const [path, text] of Object.entries(FILES)) {
      it(`reads ${path} exactly, with the keys of every object`, async () => {
        const data = file(path, text);
        assert.equal(await data.kinds(), "n decimal, code text, day date, s text, late boolean");
        assert.deepEqual(await data.rows(), [
          ["9007199254740993.01", "12", "2026-01-31", "", null],
          ["0.10", null, null, null, "true"],
        ]);
      });
    }

    it("reaches into objects and lists", async () => {
      const data = file("t.json", '[{"to": {"city": "Oslo"}, "items": [1, 2]}, {"to": {"zip": 5}, "items": []}, {}]');
      assert.deepEqual(await data.rows('SELECT "to".city, len(items) FROM t'), [
        ["Oslo", "2"],
        [null, "0"],
        [null, null],
      ]);
    });

    it("names the place of a fault, and no value", async () => {
      assert.equal(
        (await file("t.jsonl", '{"a": 1}\n\n{"a": secret}\n').error()).message,
        "t.jsonl, line 3: the text is not valid JSON at character 7.",
      );
      assert.match((await file("t.json", '[\n{"a": 1},\n{"a": 2').error()).message, /^t\.json, line 3: /);
      assert.equal(
        (await file("t.json", '[{"a": 1}, 2]').error()).message,
        "t.json, object 2: a row must be an object.",
      );
      assert.match(
        (await file("t.json", '[{"a": 1}, {"a": "n/a"}]').error("SELECT sum(a) FROM t")).message,
        /object 2: column a holds numbers/,
      );
    });

    it("does not order numbers in quotes as text", async () => {
      const text = '[{"a": "9"}, {"a": "10"}]';
      assert.deepEqual(await file("t.json", text).rows("SELECT max(a), min(length(a)) FROM t"), [["10", "1"]]);
    });

    it("takes an empty array for an empty dataset", async () => {
      const data = file("t.json", "[]");
      assert.equal((await data.table()).typeless, true);
      assert.deepEqual(await data.rows("SELECT count(*) FROM t WHERE a > 0"), [["0"]]);
    });
  });

  describe("Excel", () => {
    const day = (text: string) => ({ value: new Date(text), type: Date, format: "yyyy-mm-dd hh:mm" });
    const orders = [
      ["Orders of 2026"],
      [],
      [" id", "amount", "zip", "day", "at", "paid"],
      [1, 0.1 + 0.2, "00501", day("2026-01-31T00:00Z"), day("2026-01-31T10:20:30Z"), true],
      [],
      [2, 1.25, 12345, day("2026-02-01T00:00Z"), day("2026-02-01T00:00Z"), false],
    ];
    const workbook = (sheets: Record<string, unknown[][]>): Promise<Buffer> =>
      writeWorkbook(Object.entries(sheets).map(([sheet, data]) => ({ sheet, data: data as never }))).toBuffer();

    it("reads the named sheet, under its title", async () => {
      const data = file("t.xlsx", await workbook({ Notes: [["x"]], Orders: orders }), { sheet: "orders" });
      assert.equal(await data.kinds(), "id integer, amount decimal, zip text, day date, at timestamp, paid boolean");
      assert.deepEqual(await data.rows(), [
        ["1", "0.30", "00501", "2026-01-31", "2026-01-31 10:20:30", "true"],
        ["2", "1.25", "12345", "2026-02-01", "2026-02-01 00:00:00", "false"],
      ]);
    });

    it("needs `sheet` only when there is a choice", async () => {
      assert.equal((await file("t.xlsx", await workbook({ Orders: orders })).rows()).length, 2);
      const two = await workbook({ Notes: [["x"]], Orders: orders });
      assert.equal(
        (await file("t.xlsx", two).error()).message,
        "t.xlsx has several sheets. Set `sheet` to Notes or Orders.",
      );
      assert.match((await file("t.xlsx", two, { sheet: "Order" }).error()).message, /has no sheet Order\./);
    });

    it("names the row of an odd value", async () => {
      const data = file("t.xlsx", await workbook({ S: [["n"], [1], ["n/a"]] }));
      assert.match(
        (await data.error("SELECT sum(n) FROM t")).message,
        /^t\.xlsx, sheet S, row 3: column n holds numbers/,
      );
    });

    it("never takes the point of a number cell for a separator of thousands", async () => {
      const mixed = await workbook({ S: [["n"], [1.234], ["1,5"]] });
      assert.match(
        (await file("t.xlsx", mixed).error("SELECT sum(n) FROM t")).message,
        /row 3: column n holds numbers, but this cell/,
      );
      assert.deepEqual(await file("t.xlsx", mixed, { options: "decimal_separator=','" }).rows("SELECT sum(n) FROM t"), [
        ["2.734"],
      ]);
    });

    it("says when a file is no workbook", async () => {
      assert.match((await file("t.xlsx", "a,b\n").error()).message, /is not an \.xlsx workbook/);
    });
  });

  describe("a glob", () => {
    it("unites files by column name, however each was saved, and names each row's file", async () => {
      const files = {
        "in/a.csv": "id,n\n1,5\n",
        "in/b.csv": "Title here\nN;ID;extra\n0.5;2;x\n",
        "in/c[1].csv": "id,n\n3,7\n",
        "in/c1.csv": "id,n\n",
      };
      const data = new Folder(files, [fileRelation("in/*.csv", { options: "union_by_name=true" })]);
      assert.equal((await data.table()).fileColumn, "filename");
      assert.deepEqual(await data.rows("SELECT * FROM t ORDER BY id"), [
        ["1", "5.0", null, "in/a.csv"],
        ["2", "0.5", "x", "in/b.csv"],
        ["3", "7.0", null, "in/c[1].csv"],
      ]);
    });

    it("unites Parquet files, with the columns that their folders name", async () => {
      const data = new Folder({}, [fileRelation("**/*.parquet", { options: "union_by_name=true" })]);
      await writeParquet(data, "day=1/a.parquet", "SELECT 1 id, 'own' filename");
      await writeParquet(data, "day=2/a.parquet", "SELECT 2 id");
      assert.equal((await data.table()).fileColumn, "_filename");
      assert.deepEqual(await data.rows("SELECT * FROM t ORDER BY id"), [
        ["1", "own", "1", "day=1/a.parquet"],
        ["2", null, "2", "day=2/a.parquet"],
      ]);
    });

    it("names the file that is malformed", async () => {
      const data = new Folder({ "a.csv": "x,y\n1,2\n", "b.csv": "x,y\n1,2,3\n" }, [fileRelation("*.csv")]);
      assert.match((await data.error()).message, /^b\.csv, line 2: /);
    });

    it("is empty until a file comes", async () => {
      const data = new Folder({}, [fileRelation("in/*.csv")]);
      assert.equal((await data.table()).typeless, true);
      assert.deepEqual(await data.rows("SELECT count(*) FROM t WHERE n > 0"), [["0"]]);
      data.write("in/a.csv", "n\n1\n");
      assert.deepEqual(await data.rows("SELECT count(*) FROM t WHERE n > 0"), [["1"]]);
    });
  });

  it("takes a missing dated file for a missed load, and a missing plain one for an error", async () => {
    const data = new Folder({ "orders.csv": "a\n" }, [
      fileRelation("2026.csv", { dated: true }),
      fileRelation("order.csv", { name: "u" }),
    ]);
    assert.deepEqual(await data.rows("SELECT count(*) FROM t"), [["0"]]);
    const { message } = await failure(data.table("u"));
    assert.equal(message, `There is no file at ${join(data.root, "order.csv")}. Did you mean orders.csv?`);
    assert.deepEqual(
      (await data.engine.catalog()).tables.map(({ name }) => name),
      ["t"],
    );
  });

  it("reads the file that is named, and not one that its name matches as a glob", async () => {
    assert.deepEqual(
      await new Folder({ "r[1].csv": "a\nright\n", "r1.csv": "a\nwrong\n" }, [fileRelation("r[1].csv")]).rows(),
      [["right"]],
    );
  });

  it("lists a folder's files", async () => {
    const data = new Folder({ "in/a.txt": "abc", "in/sub/b.bin": "", "in/.hidden": "" }, [
      { name: "t", kind: "folder", path: "in", dated: false },
      { name: "dated", kind: "folder", path: "2026", dated: true },
      { name: "plain", kind: "folder", path: "out", dated: false },
    ]);
    utimesSync(join(data.root, "in/a.txt"), 0, new Date("2026-01-31T10:00:00Z"));
    assert.deepEqual(await data.rows("SELECT path, size FROM t"), [
      ["a.txt", "3"],
      ["sub/b.bin", "0"],
    ]);
    assert.deepEqual(await data.rows("SELECT min(modified) FROM t"), [["2026-01-31 10:00:00+00:00"]]);
    assert.deepEqual(await data.rows("SELECT count(size) FROM dated"), [["0"]]);
    assert.match((await data.error("FROM plain")).message, /There is no folder at/);
  });

  it("reads rows in memory, and joins them to a file", async () => {
    const rows = [
      { id: 1n, n: 0.1, since: "1950-01-01", at: new Date(0), code: "12" },
      { id: 2, n: 0.2, code: undefined },
    ];
    const data = new Folder({ "u.csv": "id\n2\n" }, [
      { name: "t", kind: "rows", rows },
      fileRelation("u.csv", { name: "u" }),
    ]);
    assert.equal(await data.kinds(), "id integer, n decimal, since date, at timestamptz, code text");
    assert.deepEqual(await data.rows("SELECT sum(n), count(u.id) FROM t LEFT JOIN U USING (id)"), [["0.3", "1"]]);
  });
});
