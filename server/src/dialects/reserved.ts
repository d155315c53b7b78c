import type { Descriptor } from "./descriptor";

export function words(text: string): string[] {
  return text.split(/\s+/);
}

const EVERYWHERE = words(`all and as between case check collate constraint create cross current_date current_time
  current_timestamp default distinct else except exists false for foreign from full group having in inner intersect
  into is join left like limit natural not null on or order outer primary references right select table then to true
  union unique using when where with`);

/** Whether a person writing this name in SQL must quote it. */
export function needsQuotes(name: string, { bareNames, reserved }: Descriptor): boolean {
  const plain = bareNames === "lower" ? /^[a-z_][a-z\d_]*$/ : /^[A-Za-z_]\w*$/;
  return !plain.test(name) || [EVERYWHERE, reserved].some((list) => list.includes(name.toLowerCase()));
}
