import type { Dialect, Feature, ServerAddress } from "./dialect";
import { duckdb } from "./duckdb";
import { mysql } from "./mysql";
import type { DialectName } from "./names";
import { postgres } from "./postgres";
import { sqlite } from "./sqlite";
import { trino } from "./trino";

export const DIALECTS: Readonly<Record<DialectName, Dialect>> = { sqlite, duckdb, postgres, mysql, trino };

export const FILE_ENGINES = Object.values(DIALECTS).filter(({ address }) => address.key === "path");
export const SERVER_ENGINES = Object.values(DIALECTS).filter(
  (dialect): dialect is Dialect<ServerAddress> => dialect.address.key === "url",
);

/** The engine that help text and a new project show as an example. */
export const EXAMPLE_ENGINE = postgres;

export function hasFeature(dialect: DialectName | undefined, feature: Feature): boolean {
  return dialect !== undefined && DIALECTS[dialect].features.includes(feature);
}
