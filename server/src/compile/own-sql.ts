import { isBuiltIn } from "../model/policy";
import type { Sql } from "../model/types";
import type { MappedText } from "../text/mapped";
import { comparingWithDays } from "./bare-days";
import { expandDividing, type Use } from "./division";
import { ignoringNullMembers } from "./not-in";
import { comparingNumerals } from "./numerals";
import type { RowsSql } from "./rows-sql";

/** Expands a measure or a filter, and mends the forms in which an engine would let bad rows by without a word. */
export function expandOwn(sql: Sql, rows: RowsSql, use: Use): MappedText {
  const expanded = expandDividing(sql, rows, use);
  if (isBuiltIn(sql)) return expanded;
  return ignoringNullMembers(comparingWithDays(comparingNumerals(expanded, rows), rows), rows.dialect.name);
}
