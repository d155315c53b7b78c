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
  /** The block's lines, each after a space, `+` or `-`. */
  readonly patch: string;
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
  const committedIn = async (file: string): Promise<[SyntaxTree, Block] | undefined> => {
    const old = parse(file, (await git("cat-file", "blob", `HEAD:./${file}`)) ?? "");
    const same = old.blocks.find(({ kind, name }) => kind === block.kind && name?.text === block.name?.text);
    return same && [old, same];
  };
  const movedFrom = async (): Promise<string> => {
    const header = `${block.kind} ${block.name?.text}`;
    const found = await git("grep", "-lzwF", "--no-full-name", "--no-color", "-e", header, "HEAD", "--", "*.dqrule");
    return /^HEAD:([^\0]*)/.exec(found ?? "")?.[1] ?? tree.file;
  };
  const [committed, then] = (await committedIn(tree.file)) ?? (await committedIn(await movedFrom())) ?? [];
  if (!committed || !then) return { commits: [], hasUncommittedChanges: true };

  const [first, last] = [then.location.start, then.location.end].map((at) => committed.lines.positionAt(at).line + 1);
  const format = "--format=%H%x00%aN%x00%aI%x00%s";
  const plain = ["--no-show-signature", "--no-color", "--no-ext-diff", "--no-textconv"];
  const log = await git("log", ...plain, format, `-L${first},${last}:${committed.file}`);
  const commits = (log ?? "").split(/^(?=\w+\0)/m).flatMap((entry) => {
    const [header = "", ...lines] = entry.split(/\r?\n/);
    const [hash = "", author = "", time = "", subject] = header.split("\0");
    const hunks = lines.slice(lines.findIndex((line) => line.startsWith("@@"))).filter((line) => /^[ +-]/.test(line));
    return subject === undefined ? [] : { hash, author, time, subject, patch: hunks.join("\n") };
  });
  const isChanged = committed.file !== tree.file || textOf(committed, then) !== textOf(tree, block);
  return { commits, hasUncommittedChanges: isChanged };
}

function textOf({ text }: SyntaxTree, { location }: Block): string {
  return text.slice(location.start, location.end).replaceAll("\r\n", "\n");
}
