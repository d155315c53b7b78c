import { type Location, type RenameParams, RequestType } from "vscode-languageserver-protocol";

export interface FileState {
  readonly uri: string;
  /** Left out of a file that only moves, which may hold anything. */
  readonly text?: string;
}

/** With no `before` the file is created, and with no `after` it is deleted. */
export interface FileChange {
  readonly before?: FileState;
  readonly after?: FileState;
  /** What the file's editor last saved, and has since undone. The disk may hold this in place of `before`. */
  readonly saved?: string;
}

/** Something whose name other files can use. A rule goes by its id. */
export type Named =
  | { readonly kind: "template" | "dataset" | "connection" | "rule"; readonly name: string }
  | { readonly kind: "parameter"; readonly template: string; readonly name: string };

/** A change that is worked out and not yet made. Its two sides, swapped, are the way back. */
export interface PreparedChange {
  readonly root: string;
  readonly files: readonly FileChange[];
  readonly shown?: Location;
  /** For a rename, which is refused once a file outside it uses `from` or declares `to`. */
  readonly renamed?: { readonly from: Named; readonly to: Named };
}

/** Writes all of a change to disk, or fails and writes none of it. No file of it may hold unsaved work. */
export const CommitRequest = new RequestType<PreparedChange, null, void>("dqrule/changes/commit");

/** A rename as a change to files, notebooks among them, where the standard request gives edits to documents. */
export const RenameOnDiskRequest = new RequestType<RenameParams, PreparedChange, void>("dqrule/changes/rename");

export function reversed({ root, files, renamed }: PreparedChange): PreparedChange {
  return {
    root,
    files: files.map(({ before, after }) => ({ before: after, after: before })),
    renamed: renamed && { from: renamed.to, to: renamed.from },
  };
}

/** An editor gives a file one kind of line end as it opens it. */
export function isSameText(one: string, other: string): boolean {
  return one.replace(/\r\n?/g, "\n") === other.replace(/\r\n?/g, "\n");
}
