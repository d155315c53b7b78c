import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { LIMITS } from "../limits";
import { parse } from "../syntax/parse";
import type { Block, SyntaxTree } from "../syntax/tree";

export interface Commit {
  readonly hash: string;
  readonly author: string;
  /** An ISO instant. */
  readonly time: string;
  readonly subject: string;
}

export interface BlockLog {
  /** Newest first. */
  readonly commits: readonly Commit[];
  readonly hasUncommittedChanges: boolean;
}

/**
 * The commits that touched a top-level block. Outside a repository, or with no git, there are none.
 * A repository's own settings can make git run programs, so this is for trusted workspaces only.
 */
export async function blockLog(root: string, tree: SyntaxTree, block: Block): Promise<BlockLog> {
  const git = async (...args: string[]): Promise<string | undefined> => {
    const options = { cwd: root, timeout: 30_000, maxBuffer: 2 * LIMITS.ruleFileBytes, windowsHide: true };
    return (await promisify(execFile)("git", args, options).catch(() => undefined))?.stdout;
  };
  if ((await git("rev-parse", "--git-dir")) === undefined) return { commits: [], hasUncommittedChanges: false };

  // git counts lines in the last commit, where the block may stand elsewhere than in the editor.
  const committed = parse(tree.file, (await git("cat-file", "blob", `HEAD:./${tree.file}`)) ?? "");
  const then = committed.blocks.find(({ kind, name }) => kind === block.kind && name?.text === block.name?.text);
  if (!then) return { commits: [], hasUncommittedChanges: true };

  const [first, last] = [then.location.start, then.location.end].map((at) => committed.lines.positionAt(at).line + 1);
  const format = "--format=%H%x00%aN%x00%aI%x00%s";
  const log = await git("log", "--no-patch", "--no-show-signature", format, `-L${first},${last}:${tree.file}`);
  const commits = [...(log ?? "").matchAll(/^(\w+)\0(.*)\0(.*)\0(.*)$/gm)].map(
    ([, hash = "", author = "", time = "", subject = ""]) => ({ hash, author, time, subject }),
  );
  return { commits, hasUncommittedChanges: textOf(committed, then) !== textOf(tree, block) };
}

function textOf({ text }: SyntaxTree, { location }: Block): string {
  return text.slice(location.start, location.end).replaceAll("\r\n", "\n");
}
