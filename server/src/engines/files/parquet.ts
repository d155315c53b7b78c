import { DuckDbError } from "../duckdb/errors";
import { quoteName, quoteText, textList } from "../duckdb/text";
import { EngineError } from "../engine";
import type { Listing } from "./locate";
import type { ReaderOptions } from "./options";
import { fileColumnName, labelOf, literalPath, type Loading, type Reading } from "./reading";

export async function readParquet(
  { files, isGlob }: Listing,
  options: ReaderOptions,
  { session }: Loading,
): Promise<Reading> {
  const reader = [
    `read_parquet(${textList(files.map(({ path }) => literalPath(path)))}`,
    `union_by_name = ${isGlob}`,
    `hive_partitioning = ${options.hive_partitioning ?? (isGlob && files.every(({ label }) => /=.*\//.test(label)))}`,
    `binary_as_string = ${options.binary_as_string ?? false}`,
  ].join(", ");
  const columns = await session.describe(`FROM ${reader})`).catch((error: unknown) => {
    throw error instanceof DuckDbError ? new EngineError("source", `Cannot read Parquet: ${error.message}`) : error;
  });
  if (!isGlob) return { sql: `FROM ${reader})` };
  const fileColumn = fileColumnName(columns.map(({ name }) => name));
  const name = quoteName(fileColumn);
  const rows = `${reader}, filename = ${quoteText(fileColumn)})`;
  return { sql: `SELECT * EXCLUDE (${name}), ${labelOf(name, files)} AS ${name} FROM ${rows}`, fileColumn };
}
