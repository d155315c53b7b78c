/** Gathers the text of one string, which may be in several runs, and may have a guide to its pronunciation. */
export class RichText {
  private runs = "";
  private isInText = false;
  private isInGuide = false;

  open(name: string): void {
    if (name === "rPh") this.isInGuide = true;
    this.isInText = name === "t" && !this.isInGuide;
  }

  text(text: string): void {
    if (this.isInText) this.runs += text;
  }

  close(name: string): void {
    if (name === "rPh") this.isInGuide = false;
    this.isInText = false;
  }

  take(): string {
    const { runs } = this;
    this.runs = "";
    return unescapeText(runs);
  }
}

/** Excel writes a character that XML cannot hold as in `_x000D_`. */
export function unescapeText(text: string): string {
  if (!text.includes("_x")) return text;
  return text.replace(/_x([\da-fA-F]{4})_/g, (_, code: string) => String.fromCharCode(parseInt(code, 16)));
}
