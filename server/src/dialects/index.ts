import type { DialectName } from "../language/sql/tokens";
import type { Dialect } from "./dialect";
import { duckdb } from "./duckdb";
import { mysql } from "./mysql";
import { postgres } from "./postgres";
import { sqlite } from "./sqlite";
import { trino } from "./trino";

export const DIALECTS: Readonly<Record<DialectName, Dialect>> = { sqlite, duckdb, postgres, mysql, trino };
