import type { Database } from "sql.js";
import type { Cell } from "../engine";
import { registerFunctions } from "./functions";
import { type Sqlite, STORAGE } from "./wasm";

const SQL_ERROR = 1;
const ROW = 100;
const DONE = 101;
/** Where `struct sqlite3` keeps what `sqlite3_error_offset` returns. The pinned sql.js does not export the function. */
const ERROR_OFFSET_FIELD = 68;

export class SqliteError extends Error {
  constructor(
    /** The primary result code. */
    readonly code: number,
    message: string,
    /** In UTF-16 units. */
    readonly position?: number,
  ) {
    super(message);
  }
}

/** The fault is in the SQL, and not in the file or the memory. */
export function isSqlError(error: unknown): error is SqliteError {
  return error instanceof SqliteError && error.code === SQL_ERROR;
}

export class Connection {
  private readonly database: Database;
  private readonly pointer: number;

  constructor(
    private readonly sqlite: Sqlite,
    length: number,
    read: (start: number, end: number) => Uint8Array,
  ) {
    // sql.js keeps what `slice` returns, and reads through `subarray`.
    const file = { length, subarray: read, slice: (): unknown => file };
    this.database = new sqlite.Database(file);
    this.pointer = (this.database as unknown as { db: number }).db;
    registerFunctions(sqlite, this.pointer);
  }

  prepare(sql: string): Statement {
    const { sqlite } = this;
    const text = sqlite.stringToNewUTF8(sql);
    const out = sqlite._malloc(4);
    try {
      const code = sqlite._sqlite3_prepare_v2(this.pointer, text, -1, out, 0);
      if (code === 0) return new Statement(sqlite, sqlite.heap().readUInt32LE(out), (failure) => this.error(failure));
      const offset = sqlite.heap().readInt32LE(this.pointer + ERROR_OFFSET_FIELD);
      throw this.error(code, offset < 0 ? undefined : Buffer.from(sql).toString("utf8", 0, offset).length);
    } finally {
      sqlite._free(text);
      sqlite._free(out);
    }
  }

  all<Cells extends Cell[]>(sql: string): Cells[] {
    const statement = this.prepare(sql);
    try {
      const rows: Cells[] = [];
      while (statement.step()) rows.push(statement.row() as Cells);
      return rows;
    } finally {
      statement.finalize();
    }
  }

  close(): void {
    this.database.close();
  }

  private error(code: number, position?: number): SqliteError {
    return new SqliteError(code & 0xff, this.sqlite.UTF8ToString(this.sqlite._sqlite3_errmsg(this.pointer)), position);
  }
}

export class Statement {
  readonly names: readonly string[];
  /** For each column, bit `1 << STORAGE.x` is set once a value of that storage class has been read. */
  readonly classesSeen: number[];
  /** Roughly the bytes of all the cells read so far. */
  bytesRead = 0;

  constructor(
    private readonly sqlite: Sqlite,
    private readonly pointer: number,
    private readonly errorOf: (code: number) => SqliteError,
  ) {
    this.names = Array.from({ length: sqlite._sqlite3_column_count(pointer) }, (_, column) =>
      sqlite.UTF8ToString(sqlite._sqlite3_column_name(pointer, column)),
    );
    this.classesSeen = this.names.map(() => 0);
  }

  step(): boolean {
    const code = this.sqlite._sqlite3_step(this.pointer);
    if (code !== ROW && code !== DONE) throw this.errorOf(code);
    return code === ROW;
  }

  row(): Cell[] {
    const row: Cell[] = [];
    for (let column = 0; column < this.names.length; column++) row.push(this.cell(column));
    return row;
  }

  finalize(): void {
    this.sqlite._sqlite3_finalize(this.pointer);
  }

  private cell(column: number): Cell {
    const { sqlite, pointer } = this;
    const storage = sqlite._sqlite3_column_type(pointer, column);
    this.classesSeen[column]! |= 1 << storage;
    this.bytesRead += 16;
    if (storage === STORAGE.null) return null;
    if (storage === STORAGE.integer || storage === STORAGE.float) {
      const number = sqlite._sqlite3_column_double(pointer, column);
      // A larger integer is exact only as text.
      if (storage === STORAGE.float || Number.isSafeInteger(number)) return String(number);
    }
    const isBlob = storage === STORAGE.blob;
    const start = isBlob ? sqlite._sqlite3_column_blob(pointer, column) : sqlite._sqlite3_column_text(pointer, column);
    const length = sqlite._sqlite3_column_bytes(pointer, column);
    this.bytesRead += length;
    const text = sqlite.heap().toString(isBlob ? "hex" : "utf8", start, start + length);
    return isBlob ? `\\x${text}` : text;
  }
}
