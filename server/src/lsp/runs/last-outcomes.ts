import { readFileSync } from "node:fs";
import { join } from "node:path";
import { historyFolder, prepareFolder } from "../../history/folder";
import { replaceFile } from "../../project/replace-file";
import type { LastSeen } from "../../protocol/runs";

const FILE = "editor.json";
const VERSION = 1;

export interface Kept extends Omit<LastSeen, "isStale"> {
  /** Of the text that ran. */
  readonly fingerprint: string;
  readonly deduction: number;
}

/** The last outcome of each id, kept between sessions of the editor. It holds counts and measured values, never a message. */
export class LastOutcomes {
  private readonly folder: string;
  private readonly kept: Map<string, Kept>;
  private saving: Promise<void> = Promise.resolve();

  constructor(root: string) {
    this.folder = historyFolder(root);
    this.kept = read(join(this.folder, FILE));
  }

  get(id: string): Kept | undefined {
    return this.kept.get(id);
  }

  set(id: string, kept: Kept | undefined): void {
    if (kept) this.kept.set(id, kept);
    else this.kept.delete(id);
  }

  /** Drops the ids that the project no longer has. */
  save(isCurrent: (id: string) => boolean): Promise<void> {
    for (const id of this.kept.keys()) if (!isCurrent(id)) this.kept.delete(id);
    const write = async (): Promise<void> => {
      prepareFolder(this.folder);
      await replaceFile(join(this.folder, FILE), [JSON.stringify({ version: VERSION, outcomes: [...this.kept] })]);
    };
    return (this.saving = this.saving.then(write, write));
  }
}

/** With a file that is missing, damaged or newer, every rule shows as not yet run. */
function read(path: string): Map<string, Kept> {
  try {
    const { version, outcomes } = JSON.parse(readFileSync(path, "utf8")) as {
      version: number;
      outcomes: [string, Kept][];
    };
    const isSound = ([, { outcome, summary, deduction }]: [string, Kept]): boolean =>
      /^(pass|warn|fail|no_data|error|skipped)$/.test(outcome) && typeof summary === "string" && deduction >= 0;
    return new Map(version === VERSION ? outcomes.filter(isSound) : []);
  } catch {
    return new Map();
  }
}
