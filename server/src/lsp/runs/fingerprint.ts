import { hash } from "node:crypto";
import type { Dataset, Probe, Rule } from "../../model/types";
import type { Block } from "../../syntax/tree";
import { cached } from "../../text/groups";

// None of these changes an outcome, so editing one does not put a result out of date.
const IGNORED = new Set(["title", "description", "owner", "library", "min_score"]);

const known = new WeakMap<object, string>();

/** Changes when a rule's text, its templates, its dataset or the place it connects to does. */
export function fingerprintOf(subject: Dataset | Rule | Probe): string {
  return cached(known, subject, () => {
    const { source, block } = "dataset" in subject ? subject.dataset : subject;
    const connection = source?.kind === "table" ? source.connection : undefined;
    const templates = "uses" in subject ? subject.uses.map(({ template }) => template.block) : [];
    const blocks = [block, subject.block, ...templates].map(meaningOf);
    return digestOf([connection?.type, connection?.path, connection?.url, connection?.schema, blocks]);
  });
}

export function digestOf(value: unknown): string {
  return hash("sha256", JSON.stringify(value), "base64url").slice(0, 22);
}

function meaningOf({ signature, settings }: Block): unknown {
  const meaningful = settings.filter(({ name }) => !IGNORED.has(name));
  return [signature.text, meaningful.map(({ name, suffix, value }) => [name, suffix, value.text])];
}
