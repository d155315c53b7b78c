import { UserError } from "../../base/errors";
import type { Diagnostic, Fix } from "../../base/text/location";
import { messageOf } from "../../base/text/prose";
import { EngineError } from "../../engines/engine";
import { bare } from "../../language/model/findings";
import { type Block, type Setting, settingNamed } from "../../language/syntax/tree";
import { settingAfter } from "../../language/syntax/write";
import { withoutComments } from "../../project/field";
import type { CatalogOwner } from "../context";

/** Why a connection or a dataset's file could not be read: on its path if it has one, else on its name. */
export function sourceDiagnostic({ block, location }: CatalogOwner, fault: unknown): Diagnostic {
  const path = settingNamed(block, "path", "file", "folder");
  const at =
    (fault instanceof UserError && fault.location) || (path && withoutComments(path.value, false).locate()) || location;
  const code = block.kind === "connection" ? "connection" : "unreadable-data";
  return { location: bare(at), severity: "error", code, message: messageOf(fault), fixes: optionFixes(block, fault) };
}

/** The reader options that the engine says would mend a dataset's file. */
export function optionFixes(block: Block, fault: unknown): Fix[] | undefined {
  const file = settingNamed(block, "file");
  if (!file || !(fault instanceof EngineError)) return undefined;
  return fault.details.suggestedOptions?.map((each) => setOptions(block, file, each));
}

/** Adds reader options to a dataset, in place of any with the same names. */
function setOptions(block: Block, file: Setting, wanted: string): Fix {
  const title = `Set options: ${wanted}`;
  const existing = settingNamed(block, "options");
  if (!existing) return { title, edits: [settingAfter(file, "options", wanted)] };
  const value = withoutComments(existing.value, true);
  const pairsOf = (text: string): string[] =>
    text.match(/(?:'[^']*'|\[[^\]]*\]|\{[^}]*\}|[^,])+/g)?.map((pair) => pair.trim()) ?? [];
  const nameOf = (pair: string): string => /^\w*/.exec(pair)![0].toLowerCase();
  const kept = pairsOf(value.text).filter((pair) => !pairsOf(wanted).some((other) => nameOf(other) === nameOf(pair)));
  return { title, edits: [{ location: value.locate()!, text: [...kept, wanted].join(", ") }] };
}
