import { join } from "node:path";
import { readRuleFile } from "../../project/disk/files";
import { parse } from "../../language/syntax/parse";
import type { Block, SyntaxTree } from "../../language/syntax/tree";
import { ancestorOf, linesOf, namesakeIn, patchBetween, type Placed } from "./ancestry";
import { Repository } from "./repository";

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
 * The commits that touched a top-level block, under any name and in any file. Outside a repository there are none.
 * `onOutdated` is called when there may be others.
 */
export async function blockLog(
  root: string,
  tree: SyntaxTree,
  block: Block,
  onOutdated?: () => void,
): Promise<BlockLog> {
  const repository = await Repository.around(root);
  if (!repository) return { commits: [], hasUncommittedChanges: false };
  if (onOutdated) repository.onHeadMoved(onOutdated);
  const current = { tree, block };
  // git counts lines in the last commit, where the block may stand elsewhere than in the editor.
  const committed = (await repository.has("HEAD")) ? await inHead(repository, root, current) : undefined;
  if (!committed) return { commits: [], hasUncommittedChanges: true };
  const isChanged = committed.tree.file !== tree.file || linesOf(committed).join("\n") !== linesOf(current).join("\n");
  return { commits: await commitsOf(repository, "HEAD", committed), hasUncommittedChanges: isChanged };
}

async function inHead(repository: Repository, root: string, current: Placed): Promise<Placed | undefined> {
  const own = await repository.treeAt("HEAD", current.tree.file);
  const unmoved = namesakeIn([own], current);
  if (unmoved) return unmoved;
  const others = (await repository.changedFiles("HEAD")).filter((file) => file !== own.file);
  const onDisk = others.flatMap((file) => {
    const content = readRuleFile(join(root, file));
    return typeof content === "string" ? parse(file, content) : [];
  });
  return ancestorOf(current, [own, ...(await treesAt(repository, "HEAD", others))], [current.tree, ...onDisk]);
}

/** git follows the lines back to where the name first appears. Before that, it may have had another, or another file. */
async function commitsOf(repository: Repository, revision: string, placed: Placed): Promise<Commit[]> {
  const all = await lineLog(repository, revision, placed);
  const treeBefore = ({ patch }: Commit): SyntaxTree => parse("", patch.replace(/^\+.*\n?/gm, "").replace(/^./gm, ""));
  const arrival = all.find((commit) => !namesakeIn([treeBefore(commit)], placed));
  if (!arrival) return all;
  const since = all.slice(0, all.indexOf(arrival));
  const parent = `${arrival.hash}^`;
  const files = (await repository.has(parent)) ? await repository.changedFiles(parent, arrival.hash) : [];
  const later = await treesAt(repository, arrival.hash, files);
  const first = namesakeIn(later, placed);
  const ancestor = first && ancestorOf(first, await treesAt(repository, parent, files), later);
  if (!ancestor) return [...since, arrival];
  const bridge = { ...arrival, patch: patchBetween(ancestor, first) };
  return [...since, bridge, ...(await commitsOf(repository, parent, ancestor))];
}

async function lineLog(repository: Repository, revision: string, { tree, block }: Placed): Promise<Commit[]> {
  const [first, last] = [block.location.start, block.location.end].map((at) => tree.lines.positionAt(at).line + 1);
  const format = "--format=%H%x00%aN%x00%aI%x00%s";
  // git would pass over a commit that only renames the file.
  const plain = ["--no-renames", "--no-show-signature", "--no-color", "--no-ext-diff", "--no-textconv"];
  const log = await repository.run("log", ...plain, format, `-L${first},${last}:${tree.file}`, revision);
  return log.split(/^(?=\w+\0)/m).flatMap((entry) => {
    const [header = "", ...lines] = entry.split(/\r?\n/);
    const [hash = "", author = "", time = "", subject] = header.split("\0");
    const hunks = lines.slice(lines.findIndex((line) => line.startsWith("@@"))).filter((line) => /^[ +-]/.test(line));
    return subject === undefined ? [] : { hash, author, time, subject, patch: hunks.join("\n") };
  });
}

/** One at a time, since a commit can hold thousands of files. */
async function treesAt(repository: Repository, revision: string, files: readonly string[]): Promise<SyntaxTree[]> {
  const trees: SyntaxTree[] = [];
  for (const file of files) trees.push(await repository.treeAt(revision, file));
  return trees;
}
