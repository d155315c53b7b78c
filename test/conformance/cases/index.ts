import type { Case } from "./case";
import { DATES } from "./dates";
import { NUMBERS, STATISTICS } from "./numbers";
import { COLUMNS, SCHEMA, TABLES } from "./relations";
import { FORMATS, TEXT } from "./text";
import { TYPES } from "./types";
import { COMPLETENESS, UNIQUENESS, VALUES } from "./values";

export const CASES: Readonly<Record<string, readonly Case[]>> = {
  completeness: COMPLETENESS,
  uniqueness: UNIQUENESS,
  values: VALUES,
  numbers: NUMBERS,
  text: TEXT,
  formats: FORMATS,
  dates: DATES,
  columns: COLUMNS,
  tables: TABLES,
  schema: SCHEMA,
  statistics: STATISTICS,
  types: TYPES,
};
