import { type SourceRow, writtenText } from "./cell";
import type { Header } from "./header";
import type { ReaderOptions } from "./options";
import { MalformedFile, type Origin } from "./place";

/** Files that were joined leave their headers among the rows. One column alone may well hold its own name. */
export function refuseRepeatedHeader(
  { line, cells }: SourceRow,
  { names }: Header,
  origin: Origin,
  options: ReaderOptions,
): void {
  if (options.header !== undefined || names.length < 2) return;
  if (!names.every((name, at) => bare(writtenText(cells[at])) === bare(name))) return;
  const fault = "the row repeats the header, as when files are joined. Remove it, or have it read as a row.";
  throw new MalformedFile({ origin, line }, fault, ["header=true"]);
}

/** After a joined file's byte-order mark, the quotes of its first name are read as text. */
function bare(text: string): string {
  return (text.startsWith('\ufeff"') ? text.slice(2, -1) : text).trim();
}
