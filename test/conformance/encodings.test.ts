import assert from "node:assert/strict";
import { onPostgres } from "../support/admin";
import { describeEngines } from "../support/engines";
import { requireServer } from "../support/servers";
import type { Case, CaseRow } from "./cases/case";
import { FORMATS, TEXT } from "./cases/text";
import { COMPLETENESS } from "./cases/values";
import { layOut } from "./layout";
import { createTables, resultsOf, SLOW_SETUP_MS } from "./run";

/** The text that each can hold. SQL_ASCII takes any bytes, and these are UTF-8. */
const ENCODINGS = { LATIN1: /^[\0-\xff]*$/, WIN1252: /^[\0-\x7f\xa0-\xff€™‰]*$/, SQL_ASCII: /^/ };

for (const [encoding, canHold] of Object.entries(ENCODINGS)) {
  describeEngines(
    `a database in ${encoding}`,
    (database) => {
      it("gives the text templates' results", async function () {
        this.timeout(SLOW_SETUP_MS);
        const { url, password } = requireServer("postgres");
        const create = `CREATE DATABASE ${database.name} ENCODING '${encoding}' LOCALE 'C' TEMPLATE template0`;
        for (const sql of [`DROP DATABASE ${database.name}`, create])
          await onPostgres(`${url}/postgres`, password, sql);

        const held = (rows: readonly CaseRow[] = []) => rows.filter((row) => canHold.test(String(row)));
        const cases = [...TEXT, ...FORMATS, ...COMPLETENESS]
          .filter(({ columns, bad, only }) => columns.c === "text" && bad && (only?.includes("postgres") ?? true))
          .map((one): Case => ({ ...one, good: held(one.good), bad: held(one.bad) }));
        const { tables, rules, placed } = layOut("texts", cases);
        await createTables(database, tables);
        const results = await resultsOf(database, rules, { sampleRows: 0 });
        for (const { one, id, goodRowsId = id } of placed) {
          const counts = [results[id]?.failed, results[goodRowsId]?.failed];
          assert.deepEqual(counts, [one.bad?.length, 0], `${one.use}: ${results[id]?.message}`);
        }
      });
    },
    ["postgres"],
  );
}
