import assert from "node:assert/strict";
import { Grid } from "../../server/src/workspace/grid/grid";
import type { GridView } from "../../server/src/protocol/grid";
import { cleanUpFolders, csv } from "./support";

describe("a file's failed rows in the grid", function () {
  this.timeout(60_000);
  cleanUpFolders();

  it("show as written, and are sorted and compared by their values", async () => {
    const rows = [
      ["27/11/2026", "$9.00"],
      ["01/12/2026", "$1,200.00"],
      ["28/10/2026", "($12.00)"],
    ];
    const { engine } = csv(`day;amount\n${rows.map((row) => row.join(";")).join("\n")}\n`);
    const grid = new Grid();
    await grid.open(async () => ({ batches: engine.query("SELECT * FROM t", { asWritten: true }) }));
    const shown = async (view: GridView): Promise<unknown> => (await grid.page({ view, offset: 0, limit: 10 })).rows;
    try {
      assert.deepEqual(await shown({ filters: [] }), rows);
      assert.deepEqual(await shown({ filters: [], sort: { column: 0, descending: false } }), [
        rows[2],
        rows[0],
        rows[1],
      ]);
      assert.deepEqual(await shown({ filters: [{ column: 1, text: "> 100" }] }), [rows[1]]);
      assert.deepEqual(await shown({ filters: [{ column: 0, text: "/11/" }] }), [rows[0]]);
    } finally {
      await grid.close();
    }
  });
});
