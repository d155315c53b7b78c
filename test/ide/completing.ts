import assert from "node:assert/strict";
import { complete } from "../../server/src/ide/completion";
import { applied, fixture } from "./fixture";

/** What is offered at `$0`, in order. */
export async function labels(text: string, kind?: string, others?: Record<string, string>): Promise<string> {
  const { context, offset } = fixture(text, others);
  const items = (await complete(context, offset))?.items ?? [];
  return items.flatMap((item) => (kind === undefined || item.kind === kind ? item.label : [])).join(", ");
}

/** The file after the item with this label is accepted. */
export async function accept(text: string, label: string): Promise<string> {
  const { context, offset } = fixture(text);
  const { span, items } = (await complete(context, offset))!;
  const item = items.find((each) => each.label === label);
  assert.ok(item, `${label} is not offered`);
  const edit = { location: { file: "a.dqrule", ...span }, text: (item.insert ?? label) + (item.after ?? "") };
  return applied(context, item.alsoEdit ? [item.alsoEdit, edit] : [edit]);
}
