import type { RowsSql } from "../compile/rows-sql";
import { mapped, type MappedText } from "../base/text/mapped";

/** A condition, which is `otherwise` in a row of a file where it would need the value of a cell that has none. */
export function unlessOdd(condition: MappedText, otherwise: boolean, { table }: RowsSql): MappedText {
  const isOdd = table?.oddCellTest;
  return isOdd ? mapped`CASE WHEN ${isOdd} THEN ${otherwise ? "TRUE" : "FALSE"} ELSE (${condition}) END` : condition;
}
