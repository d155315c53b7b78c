import { Parser } from "saxen";

/** No spreadsheet comes near these, and the parser's memory grows with both. */
const LONGEST_TOKEN = 1_000_000;
const DEEPEST = 100;

const ENTITIES: Readonly<Record<string, string>> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

/** Values are as written: pass one that may hold text to `decodeXml`. */
export type Attributes = Readonly<Record<string, string | undefined>>;

/** Names have no namespace prefix. */
export interface XmlListener {
  open(name: string, attributes: () => Attributes): void;
  text?(text: string): void;
  close?(name: string): void;
}

/** Tells the listener of a document's parts, and pauses after each chunk. Throws if it is not whole. */
export async function* parseXml(
  chunks: AsyncIterable<Buffer>,
  listener: XmlListener,
  signal: AbortSignal,
): AsyncGenerator<void, void> {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  let [held, depth, sinceTag] = ["", 0, 0];
  const fail = (error: Error): never => {
    throw error;
  };
  const parser = new Parser()
    .on("openTag", (name, attributes) => {
      if (++depth > DEEPEST) throw new Error("The XML is nested too deeply.");
      sinceTag = 0;
      listener.open(withoutPrefix(name), attributes);
    })
    .on("closeTag", (name) => {
      depth--;
      listener.close?.(withoutPrefix(name));
    })
    .on("text", (text) => listener.text?.(decodeXml(text)))
    .on("cdata", (text) => listener.text?.(text))
    .on("warn", fail)
    .on("error", fail);
  for await (const chunk of chunks) {
    signal.throwIfAborted();
    const text = held + decoder.decode(chunk, { stream: true });
    // saxen misreads a tag that is cut inside an attribute with `>` in it, so it is given whole tags only.
    const end = Math.max(0, text.lastIndexOf("<"));
    sinceTag += chunk.length;
    parser.write(text.slice(0, end));
    held = text.slice(end);
    if (sinceTag > LONGEST_TOKEN) throw new Error("The XML has too long a token.");
    yield;
  }
  parser.write(held + decoder.decode()).end();
}

/** saxen's own decoder cuts characters such as emoji to 16 bits, and leaves line ends as they are. */
export function decodeXml(text: string): string {
  if (!/[&\r]/.test(text)) return text;
  return text
    .replace(/\r\n?/g, "\n")
    .replace(/&#(x?[\da-f]+);|&(amp|lt|gt|quot|apos);/gi, (whole, code?: string, name?: string) => {
      if (code !== undefined) return String.fromCodePoint(Number(`0${code}`));
      return ENTITIES[name ?? ""] ?? whole;
    });
}

function withoutPrefix(name: string): string {
  return name.slice(name.indexOf(":") + 1);
}
