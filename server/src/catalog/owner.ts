import type { Connection, Dataset } from "../language/model/types";

/** What has a catalog: a connection, or a dataset of files, whose catalog is its one table. */
export type CatalogOwner = Connection | Dataset;

export function catalogOwnerOf(dataset: Dataset): CatalogOwner | undefined {
  const { source } = dataset;
  if (source?.kind === "table") return source.connection;
  return source && source.kind !== "files" ? dataset : undefined;
}
