import { execFile } from "node:child_process";
import { watchFile } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { UserError } from "../../base/errors";
import { LIMITS } from "../../base/limits";
import { messageOf } from "../../base/text/prose";
import { parse } from "../../language/syntax/parse";
import type { SyntaxTree } from "../../language/syntax/tree";

const POLL_MS = 1_000;
const watched = new Set<string>();

/**
 * The git repository around a project. Paths count from the project's root.
 * A repository's own settings can make git run programs, so this is for trusted workspaces only.
 */
export class Repository {
  private constructor(
    private readonly root: string,
    private readonly gitFolder: string,
  ) {}

  /** Undefined outside a repository, or with no git. */
  static async around(root: string): Promise<Repository | undefined> {
    const folder = await git(root, ["rev-parse", "--absolute-git-dir"]).catch(() => undefined);
    return folder === undefined ? undefined : new Repository(root, folder.trimEnd());
  }

  /** Calls the first listener that a repository is given at each commit, checkout or reset. Editors do not watch `.git`. */
  onHeadMoved(listener: () => void): void {
    if (watched.has(this.gitFolder)) return;
    watched.add(this.gitFolder);
    watchFile(join(this.gitFolder, "logs", "HEAD"), { persistent: false, interval: POLL_MS }, listener);
  }

  run(...args: string[]): Promise<string> {
    return git(this.root, args).catch((error: unknown) => {
      throw new UserError("file", `The log could not be read from git. ${messageOf(error)}`);
    });
  }

  /** Whether there is such a commit: a first one has no parent, and a new repository no HEAD. */
  has(revision: string): Promise<boolean> {
    return git(this.root, ["rev-parse", "--quiet", "--verify", `${revision}^{commit}`]).then(Boolean, () => false);
  }

  /** A file that the commit lacks is empty. */
  async treeAt(revision: string, file: string): Promise<SyntaxTree> {
    return parse(file, await git(this.root, ["cat-file", "blob", `${revision}:./${file}`]).catch(() => ""));
  }

  /** The rule files that differ between two commits, or between one and the disk. */
  async changedFiles(...revisions: string[]): Promise<string[]> {
    const namesOnly = ["--name-only", "--no-renames", "--relative", "-z"];
    const names = await this.run("diff", ...namesOnly, ...revisions, "--", "*.dqrule");
    return names.split("\0").filter(Boolean);
  }
}

async function git(cwd: string, args: readonly string[]): Promise<string> {
  // Without optional locks, reading cannot get in the way of the user's own commit.
  const env = { ...process.env, GIT_OPTIONAL_LOCKS: "0" };
  const options = { cwd, env, timeout: 30_000, maxBuffer: 2 * LIMITS.ruleFileBytes, windowsHide: true };
  return (await promisify(execFile)("git", args, options)).stdout;
}
