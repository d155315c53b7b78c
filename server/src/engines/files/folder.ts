import type { Listing } from "./locate";
import type { FileView, Loading } from "./view";

export async function readFolder({ files }: Listing, { session, table }: Loading): Promise<FileView> {
  await session.run(`CREATE TABLE ${table} (path VARCHAR, size VARCHAR, modified VARCHAR)`);
  const rows = files.map(({ label, stats }) => [label, String(stats.size), stats.mtime.toISOString()]);
  await session.appendText(table, [rows]);
  return { sql: `SELECT path, size::BIGINT AS size, modified::TIMESTAMPTZ AS modified FROM ${table}` };
}
