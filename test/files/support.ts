import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { EngineError, takeRows, type Engine, type FileRelation, type Row } from "../../server/src/engines/engine";
import { openEngine } from "../../server/src/engines/files";
import type { Table } from "../../server/src/language/sql/catalog";
import { onDuckdb } from "../support/admin";

type FileKeys = Partial<Extract<FileRelation, { kind: "file" }>>;

const open: Folder[] = [];

/** Call inside a `describe` that makes folders. */
export function cleanUpFolders(): void {
  afterEach(() => Promise.all(open.splice(0).map((folder) => folder.remove())));
}

/** A temporary root, and the files engine on it. */
export class Folder {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "dqrule-files-")));
  readonly engine: Engine;

  constructor(files: Record<string, string | Buffer>, relations: readonly FileRelation[], timeoutMs = 120_000) {
    for (const [path, content] of Object.entries(files)) this.write(path, content);
    this.engine = openEngine({ type: "files", root: this.root, relations, timeoutMs });
    open.push(this);
  }

  write(path: string, content: string | Buffer): void {
    mkdirSync(dirname(join(this.root, path)), { recursive: true });
    writeFileSync(join(this.root, path), content);
  }

  async rows(sql = "SELECT * FROM t"): Promise<readonly Row[]> {
    return (await takeRows(this.engine.query(sql))).rows;
  }

  async table(name = "t"): Promise<Table> {
    return (await this.engine.catalog({ name })).tables[0]!;
  }

  /** As `id integer, name text`. */
  async kinds(): Promise<string> {
    return (await this.table()).columns.map(({ name, kind }) => `${name} ${kind}`).join(", ");
  }

  error(sql?: string): Promise<EngineError> {
    return failure(this.rows(sql));
  }

  async remove(): Promise<void> {
    await this.engine.close();
    rmSync(this.root, { recursive: true, force: true });
  }
}

export const fileRelation = (path: string, keys: FileKeys = {}): FileRelation => ({
  name: "t",
  kind: "file",
  path,
  dated: false,
  ...keys,
});

/** One file, as the dataset `t`. */
export function file(path: string, content: string | Buffer, keys: FileKeys = {}): Folder {
  return new Folder({ [path]: content }, [fileRelation(path, keys)]);
}

export const csv = (content: string | Buffer, options?: string): Folder => file("t.csv", content, { options });

export function writeParquet(data: Folder, path: string, query: string): Promise<unknown> {
  data.write(path, "");
  return onDuckdb(":memory:", `COPY (${query}) TO '${join(data.root, path)}' (FORMAT parquet)`);
}

export const csvLine = (cells: string[], delim = ","): string =>
  cells
    .map((cell) => (/["\n]/.test(cell) || cell.includes(delim) ? `"${cell.replaceAll('"', '""')}"` : cell))
    .join(delim);

/** A file with these cells in its column `v`. */
export const column = (...values: string[]): string =>
  `id,v\n${values.map((value, at) => csvLine([`${at}`, value])).join("\n")}\n`;

export async function failure(work: Promise<unknown>): Promise<EngineError> {
  const error = await work.then(
    (result) => assert.fail(`Expected an error, but got ${JSON.stringify(result).slice(0, 300)}`),
    (thrown: unknown) => thrown,
  );
  assert.ok(error instanceof EngineError, String(error));
  return error;
}
