import initSqlJs, { type SqlJsStatic } from "sql.js";

export const STORAGE = { integer: 1, float: 2, text: 3, blob: 4, null: 5 } as const;

/** The part of SQLite's C interface that sql.js exports and we use. Its own wrappers are too slow to run per cell. */
interface CInterface {
  _free(pointer: number): void;
  _sqlite3_column_blob(statement: number, column: number): number;
  _sqlite3_column_bytes(statement: number, column: number): number;
  _sqlite3_column_count(statement: number): number;
  _sqlite3_column_double(statement: number, column: number): number;
  _sqlite3_column_name(statement: number, column: number): number;
  _sqlite3_column_text(statement: number, column: number): number;
  _sqlite3_column_type(statement: number, column: number): number;
  _sqlite3_create_function_v2(...pointersAndFlags: number[]): number;
  _sqlite3_errmsg(database: number): number;
  _sqlite3_finalize(statement: number): number;
  _sqlite3_prepare_v2(database: number, sql: number, bytes: number, statementOut: number, tailOut: number): number;
  _sqlite3_result_error(context: number, message: number, bytes: number): void;
  _sqlite3_result_int(context: number, value: number): void;
  _sqlite3_result_text(context: number, text: number, bytes: number, destructor: number): void;
  _sqlite3_step(statement: number): number;
  _sqlite3_value_bytes(value: number): number;
  _sqlite3_value_text(value: number): number;
  _malloc(bytes: number): number;
  addFunction(callback: (...values: number[]) => void, signature: string): number;
  stringToNewUTF8(text: string): number;
  UTF8ToString(pointer: number): string;
}

export interface Sqlite extends SqlJsStatic, CInterface {
  /** Valid until the next call into SQLite, which may grow it. */
  heap(): Buffer;
}

export async function loadSqlite(wasm: WebAssembly.Module): Promise<Sqlite> {
  let memory: WebAssembly.Memory;
  let heap = Buffer.alloc(0);
  const config = {
    // These replace some of SQLite's own mathematics, and print warnings.
    useOldExtensionFunctions: false,
    instantiateWasm(imports: WebAssembly.Imports, done: (instance: WebAssembly.Instance) => void): undefined {
      const instance = new WebAssembly.Instance(wasm, imports);
      memory = Object.values(instance.exports).find((item) => item instanceof WebAssembly.Memory)!;
      done(instance);
    },
  };
  const sqlite = (await initSqlJs(config)) as SqlJsStatic & CInterface;
  // Growing the memory empties every view of it.
  return { ...sqlite, heap: () => (heap.length > 0 ? heap : (heap = Buffer.from(memory.buffer))) };
}
