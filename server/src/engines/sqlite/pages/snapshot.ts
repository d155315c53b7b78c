import { EngineError } from "../../engine";
import { File, FileChanged, isPageSize, type Overlay, type Stamp } from "./file";
import { Follower } from "./follower";
import { readJournal } from "./journal";
import { readWal, type Wal } from "./wal";
import { readWalIndex } from "./wal-index";

const MAGIC = "SQLite format 3\0";
const HEADER_BYTES = 100;

/** A thread reads one database, and a long log is not worth checking twice. */
let lastWal: Wal | undefined;

/** One committed state of a database, read with no lock. Every read is checked, and throws `FileChanged` if in doubt. */
export class Snapshot {
  readonly size: number;
  readonly pageSize: number;
  /** Equal for two snapshots only if their contents are. Undefined when a change could go unnoticed. */
  readonly version: string | undefined;
  readonly follower: Follower | undefined;
  private readonly files: File[] = [];
  private readonly database: File;
  private readonly stamp: Stamp;
  private readonly header: Buffer;
  private readonly overlay: Overlay | undefined;

  /** `path` has its links resolved, since SQLite keeps the log and journal beside the real file. */
  constructor(private readonly path: string) {
    try {
      this.files.push((this.database = new File(path)));
      this.stamp = this.database.stamp();
      this.header = this.database.read(0, HEADER_BYTES);
      const journal = this.beside("-journal", readJournal);
      const wal = journal ? undefined : (lastWal = this.beside("-wal", (file) => readWal(file, lastWal)));
      this.overlay = journal ?? wal;
      this.follower = wal && this.follow(wal);
      this.pageSize = this.overlay?.pageSize ?? this.checkHeader();
      this.size = this.overlay ? this.overlay.pageCount * this.pageSize : this.stamp.size;
      const parts = [this.header, this.overlay?.header, wal?.lastFrame].map((part) => part?.toString("hex"));
      this.version = this.stamp.isSettled || this.follower ? [this.stamp.text, ...parts].join() : undefined;
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** Fills `target` with whole pages from `position` on. Gives the numbers of those that are no longer to be had. */
  read(target: Buffer, position: number): number[] {
    const { follower, pageSize } = this;
    const overlay = follower?.hasRestarted ? undefined : this.overlay;
    const filled = this.database.readInto(target, position);
    target.fill(0, filled);
    const lost: number[] = [];
    const eachPage = (visit: (page: number, at: number) => void): void => {
      for (let at = 0; at < target.length; at += pageSize) visit((position + at) / pageSize + 1, at);
    };
    if (overlay) {
      eachPage((page, at) => {
        const offset = overlay.offsets.get(page);
        if (offset !== undefined) overlay.file.readInto(target.subarray(at, at + pageSize), offset);
      });
    }
    const isOverlayIntact = !overlay || overlay.header.equals(overlay.file.read(0, overlay.header.length));
    follower?.catchUp();
    if (overlay && follower?.hasRestarted) return this.read(target, position);
    if (!isOverlayIntact) throw new FileChanged();
    if (!follower) this.checkUnchanged();
    else {
      eachPage((page, at) => {
        follower.saved.get(page)?.copy(target, at);
        if (follower.lost.has(page)) lost.push(page);
      });
    }
    return lost;
  }

  close(): void {
    for (const file of this.files.splice(0)) file.close();
  }

  private checkUnchanged(): void {
    const isSame = this.header.equals(this.database.read(0, HEADER_BYTES));
    if (!isSame || this.database.stamp().text !== this.stamp.text) throw new FileChanged();
  }

  private follow(wal: Wal): Follower | undefined {
    return this.beside("-shm", (file) => {
      const index = readWalIndex(file);
      const isOfThisLog = index && index.salt.equals(wal.salt) && !file.isDeleted();
      return isOfThisLog ? new Follower(this.database, wal, file, index, this.stamp.text) : undefined;
    });
  }

  private beside<Result>(suffix: string, read: (file: File) => Result): Result | undefined {
    let file: File;
    try {
      file = new File(this.path + suffix);
    } catch (error) {
      // The index only helps. Without the log or the journal the answer would be wrong.
      if ((error as NodeJS.ErrnoException).code === "ENOENT" || suffix === "-shm") return undefined;
      throw error;
    }
    this.files.push(file);
    const result = read(file);
    if (result === undefined) this.files.pop()!.close();
    return result;
  }

  /** Gives the page size. An empty file is a database with no tables. */
  private checkHeader(): number {
    const { header, path } = this;
    if (header.length === 0) return 4_096;
    const refuse = (reason: string): never => {
      this.checkUnchanged();
      throw new EngineError("source", `${path} ${reason}`);
    };
    if (header.toString("latin1", 8, 12) === "DUCK")
      refuse("is a DuckDB database. Give its connection `type: duckdb`.");
    if (header.toString("latin1", 0, MAGIC.length) !== MAGIC) refuse("is not a SQLite database, or it is encrypted.");
    if (header.length < HEADER_BYTES) refuse("is damaged: it is cut short.");
    const pageSize = header.readUInt16BE(16) === 1 ? 65_536 : header.readUInt16BE(16);
    if (!isPageSize(pageSize)) refuse("is damaged: its header is not valid.");
    const statesItsSize = header.readUInt32BE(24) === header.readUInt32BE(92);
    if (statesItsSize && header.readUInt32BE(28) * pageSize > this.stamp.size) refuse("is damaged: it is cut short.");
    return pageSize;
  }
}
