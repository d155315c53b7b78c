import { messageOf } from "../../base/text/prose";
import { EngineError } from "../engine";
import { redact } from "../redact";

const ABOUT_THE_STATEMENT = new Set(["Parser", "Syntax", "Binder", "Catalog"]);
const ABOUT_THE_SOURCE = new Set(["IO", "FATAL", "INTERNAL", "Serialization", "Data Corruption", "Connection"]);

/** One of DuckDB's errors as it came, cells and all. `toEngineError` makes it fit to show. */
export class DuckDbError extends Error {
  constructor(
    readonly type: string,
    message: string,
    /** In UTF-8 bytes. */
    readonly offset?: number,
  ) {
    super(message);
  }

  static from(error: unknown): DuckDbError {
    const text = messageOf(error);
    try {
      const fields = JSON.parse(text.slice(text.indexOf('{"'))) as Record<string, string | undefined>;
      const offset = fields.position === undefined ? undefined : Number(fields.position);
      return new DuckDbError(fields.exception_type ?? "", fields.exception_message ?? text, offset);
    } catch {
      const [, type = "", message = text] = /^([\w ]+) Error: (.*)$/s.exec(text) ?? [];
      return new DuckDbError(type, message);
    }
  }
}

export function toEngineError(error: unknown, sql = ""): EngineError {
  if (error instanceof EngineError) return error;
  if (!(error instanceof DuckDbError)) return new EngineError("source", messageOf(error));
  const bytes = Buffer.from(sql);
  const isPlaced = error.offset !== undefined && error.offset <= bytes.length && sql !== "";
  const position = isPlaced ? bytes.subarray(0, error.offset).toString().length : undefined;
  const text = error.message.trim().replace(/\s*\n\s*/g, " ");
  if (error.type === "Permission") {
    const views = "A database's views may read data files under the project.";
    const message = `A rule reads only its source: no other file, and no network. ${views}`;
    return new EngineError("refused", message, { position });
  }
  if (ABOUT_THE_STATEMENT.has(error.type)) return new EngineError("sql", text, { position });
  if (error.type === "Out of Memory") return new EngineError("sql", error.message.replace(/\n.*/s, ""));
  if (error.type === "IO") return new EngineError("source", text);
  // DuckDB moves a query's cast into its CSV reader, whose complaint quotes the whole row.
  const [, cast, type] = /^CSV Error on Line.*(Could not convert string .* to '([A-Z][A-Z\d_(), ]*)')/.exec(text) ?? [];
  if (cast)
    return new EngineError("sql", `A value of the column could not be converted to ${type}.`, { withCells: cast });
  const { message, withCells } = redact(text, sql);
  return new EngineError(ABOUT_THE_SOURCE.has(error.type) ? "source" : "sql", message, { withCells, position });
}
