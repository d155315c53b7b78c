import { counted, grouped } from "../text/prose";

/** Shows how far a long run is on standard error: one line that is redrawn on a terminal, else a line now and then. */
export class Progress {
  private readonly startedAt = Date.now();
  private readonly timer = setInterval(() => this.draw(), process.stderr.isTTY ? 500 : 15_000).unref();
  private text = "";
  private isDrawn = false;

  update({ done, total }: { done: number; total: number }): void {
    this.text = `${grouped(done)} of ${counted(total, "rule")} done`;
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
    process.stderr.write(this.isDrawn ? line : `${line}\n`);
  }
}
