import { counted } from "../../base/text/prose";
import { type Cell, isNumeric, type RowSample } from "../../workspace/results";
import { type Colours, printable } from "../terminal";

const CELL_WIDTH = 40;
const GAP = "  ";

/** Text that could be taken for NULL, or whose spaces would not show, is quoted. */
function show(cell: Cell): string {
  if (cell === null) return "NULL";
  const text = printable(/^(null|)$|^\s|\s$/i.test(cell) ? `"${cell}"` : cell).replaceAll("\n", "\\n");
  const characters = [...text.slice(0, CELL_WIDTH * 2 + 2)];
  return characters.length > CELL_WIDTH ? `${characters.slice(0, CELL_WIDTH - 1).join("")}…` : text;
}

/** Failed rows in aligned columns. Those that do not fit the width are left out, but never the rule's own. */
export function tableLines(sample: RowSample, marked: string | null, width: number, colours: Colours): string[] {
  const all = sample.columns.map((name, index) => {
    const cells = sample.rows.map((row) => row[index]!);
    const size = cells.reduce((most, cell) => Math.max(most, show(cell).length), show(name).length);
    return {
      name,
      cells,
      size,
      isMarked: name.toLowerCase() === marked?.toLowerCase(),
      isNumber: isNumeric(sample.kinds[index]),
    };
  });
  let room = width + GAP.length - all.reduce((sum, { isMarked, size }) => sum + (isMarked ? size + GAP.length : 0), 0);
  const columns = all.filter(
    ({ isMarked, size }, index) => isMarked || (room -= size + GAP.length) >= 0 || index === 0,
  );
  const line = (cellOf: (column: (typeof all)[number]) => Cell, isHeader = false): string => {
    const cells = columns.map((column) => {
      const cell = cellOf(column);
      const padding = " ".repeat(column.size - show(cell).length);
      const paint = column.isMarked ? colours.bold : isHeader || cell === null ? colours.dim : String;
      return column.isNumber ? padding + paint(show(cell)) : paint(show(cell)) + padding;
    });
    return cells.join(GAP).trimEnd();
  };
  const hidden = all.length - columns.length;
  return [
    line(({ name }) => name, true),
    ...sample.rows.map((_, row) => line(({ cells }) => cells[row]!)),
    ...(hidden > 0 ? [colours.dim(`and ${counted(hidden, "more column")}`)] : []),
  ];
}
