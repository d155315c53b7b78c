import { counted, grouped } from "../base/text/prose";
import type { RunProgress } from "../workspace/results";
import { printable } from "./terminal";

/** Shows how far a long run is on standard error: one line that is redrawn on a terminal, else a line now and then. */
export class Progress {
  private readonly startedAt = Date.now();
  private readonly timer = setInterval(() => this.draw(), process.stderr.isTTY ? 500 : 15_000).unref();
  private text = "";
  private isDrawn = false;

  update({ done, total, note }: RunProgress): void {
    this.text = `${grouped(done)} of ${counted(total, "rule")} done${note ? `; ${printable(note)}` : ""}`;
  }

  /** Makes way for other output. */
  clear(): void {
    if (this.isDrawn) process.stderr.write("\r\x1b[K");
    this.isDrawn = false;
  }

  stop(): void {
    clearInterval(this.timer);
    this.clear();
  }

  private draw(): void {
    const line = `${this.text}, ${Math.floor((Date.now() - this.startedAt) / 1000)} s`;
    this.clear();
    this.isDrawn = process.stderr.isTTY;
    // A line that wrapped could not be drawn over.
    process.stderr.write(this.isDrawn ? line.slice(0, (process.stderr.columns || 80) - 1) : `${line}\n`);
  }
}
