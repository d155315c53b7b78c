import assert from "node:assert/strict";
import fc from "fast-check";
import { DIALECT_NAMES, type DialectName } from "../../server/src/dialects";
import { EngineError } from "../../server/src/engines/engine";
import { checkQuery } from "../../server/src/engines/guard";

/** `^` marks where the refusal points. */
const REFUSED: [DialectName, string][] = [
  ["sqlite", "SELECT 1; ^SELECT 2"],
  ["sqlite", "/* SELECT */ ^PRAGMA query_only = 0"],
  ["sqlite", "SELECT ^load_extension('x')"],
  ["sqlite", "WITH a AS (SELECT 1), b AS (SELECT 2) ^REPLACE INTO t SELECT 1"],
  ["duckdb", "^INSTALL httpfs"],
  ["duckdb", "SELECT * FROM ^query('SELECT 1')"],
  ["duckdb", "SELECT ^getenv('HOME')"],
  ["postgres", "SELECT * FROM (WITH a AS MATERIALIZED (^DELETE FROM t RETURNING 1) SELECT 1) x"],
  ["postgres", "SELECT pg_catalog.^set_config('transaction_read_only', 'off', true)"],
  ["postgres", `SELECT ^"pg_read_file" /* x */ ('a')`],
  ["postgres", `SELECT U&^"pg_read_fil\\0065"('a')`],
  ["postgres", "SELECT ('a'::text).^pg_read_file"],
  ["postgres", "SELECT ^query_to_xml('SELECT 1', true, true, '')"],
  ["postgres", "SELECT * FROM ^dblink('', '') AS x(a int)"],
  ["postgres", "SELECT * FROM t ^FOR NO KEY UPDATE"],
  ["postgres", "SELECT $a$ ' $a$; ^DELETE FROM t -- '"],
  ["postgres", "SELECT E'\\''; ^DELETE FROM t -- '"],
  ["mysql", "SELECT 1 ^/*!50000 INTO OUTFILE 'x' */"],
  ["mysql", "SELECT 1--1 ^INTO OUTFILE 'x'"],
  ["mysql", "SELECT 1 --\x7f'\n^INTO OUTFILE 'x' -- '"],
  ["mysql", "SELECT '\\'' ^INTO DUMPFILE 'x' -- '"],
  ["mysql", "SELECT ^/*+ SET_VAR(sql_select_limit = 0) */ 1"],
  ["mysql", "SELECT * FROM t ^LOCK IN SHARE MODE"],
  ["mysql", "SELECT ^NEXT VALUE FOR s"],
  ["mysql", "^SET STATEMENT tx_read_only = 0 FOR SELECT 1"],
  ["trino", "SELECT * FROM TABLE(pg.system.^query(query => 'SELECT 1'))"],
  ["trino", "WITH ^SESSION query_max_run_time = '9d' SELECT 1"],
  ["trino", "^CALL system.runtime.kill_query('a', 'b')"],
];

const ALLOWED: [DialectName, string][] = [
  ["sqlite", "SELECT replace(a, 'x', 'y'), 'DELETE FROM t; INTO' AS [into] FROM t"],
  ["sqlite", "VALUES (1), (2)"],
  ["duckdb", "FROM t SELECT a"],
  ["duckdb", "WITH query(a) AS (SELECT 1) SELECT * FROM query"],
  ["postgres", "(SELECT 1) UNION (TABLE t)"],
  ["postgres", "SELECT t.update, t.into, substring(a FROM 1 FOR share), $$;$$ FROM t"],
  ["postgres", "WITH RECURSIVE a(n) AS (SELECT 1) CYCLE n SET seen USING path SELECT * FROM a"],
  ["postgres", "SELECT * FROM unnest(ARRAY[1]) WITH ORDINALITY, t WHERE a::timestamp with time zone < now()"],
  ["postgres", "SELECT t.http_status, t.http, lo_count FROM t"],
  ["mysql", "SELECT insert(a, 1, 1, 'x') FROM t USE INDEX FOR JOIN (i) GROUP BY a WITH ROLLUP # INTO"],
  ["trino", "WITH session AS (SELECT 1) SELECT * FROM session, TABLE(sequence(1, 2))"],
];

describe("the query guard", () => {
  for (const [dialect, marked] of REFUSED) {
    it(`refuses on ${dialect}: ${marked}`, () => {
      const expected = { code: "refused", details: { position: marked.indexOf("^") } };
      assert.throws(() => checkQuery(marked.replace("^", ""), dialect), expected);
    });
  }

  for (const [dialect, sql] of ALLOWED) {
    it(`allows on ${dialect}: ${sql}`, () => assert.equal(checkQuery(sql, dialect), sql));
  }

  it("takes off a closing semicolon and what follows it", () => {
    assert.equal(checkQuery("SELECT ';';; -- note", "postgres"), "SELECT ';'");
  });

  it("refuses deep nesting before it can overflow a stack", () => {
    assert.throws(() => checkQuery(`SELECT ${"(WITH a AS ".repeat(50_000)}`, "postgres"), /nested too deeply/);
  });

  it("throws only its own errors, placed inside the text", () => {
    const pieces = "SELECT WITH AS ( ) , ; ' \" ` $$ -- /* */ \n a . INTO FOR TABLE CYCLE SEARCH U& \\ ${ materialized";
    const text = fc.array(fc.constantFrom(" ", ...pieces.split(" "))).map((parts) => parts.join(" "));
    const property = fc.property(text, fc.constantFrom(...DIALECT_NAMES), (sql, dialect) => {
      try {
        return sql.startsWith(checkQuery(sql, dialect));
      } catch (error) {
        return error instanceof EngineError && error.details.position! <= sql.length;
      }
    });
    fc.assert(property, { seed: 3, numRuns: 5000 });
  });
});
