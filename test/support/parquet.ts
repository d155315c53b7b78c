import { readFileSync, writeFileSync } from "node:fs";
import { onDuckdb } from "./admin";

/** A column `x` of 1, NaN and 3, whose statistics leave the NaN out, as pyarrow's do. */
export async function writeParquetHidingNaN(path: string): Promise<void> {
  const query = "SELECT unnest([1, 2.5, 3])::DOUBLE AS x";
  await onDuckdb(":memory:", `COPY (${query}) TO '${path}' (COMPRESSION uncompressed)`);
  const bytes = readFileSync(path);
  bytes.writeDoubleLE(NaN, bytes.indexOf(Buffer.from(Float64Array.of(2.5).buffer)));
  // DuckDB's statistics end in a count of NaNs, which pyarrow's lack. Readers skip it as an unknown field.
  bytes[bytes.indexOf("11111600", 0, "hex") + 2] = 0x66;
  writeFileSync(path, bytes);
}
