// Makes up the card transactions and the daily drops. Run it with `node make-data.mjs`.
import { mkdirSync, writeFileSync } from "node:fs";

/** Of each category's 50 transactions, this many are authorised. */
const AUTHORISED = { books: 45, fuel: 48, games: 30, groceries: 50, travel: 40 };
const DROPS = { "2026-11-25": ["cards.csv", "merchants.csv"], "2026-11-26": ["cards.csv"] };

function write(path, lines) {
  const file = new URL(`data/${path}`, import.meta.url);
  mkdirSync(new URL(".", file), { recursive: true });
  writeFileSync(file, `${lines.join("\n")}\n`);
}

const categories = Object.keys(AUTHORISED);
const rows = Array.from({ length: 250 }, (_, index) => {
  const category = categories[index % categories.length];
  const isAuthorised = Math.floor(index / categories.length) < AUTHORISED[category];
  const amount = index === 137 ? 18_250 : 1 + ((index * 7919) % 40_000) / 100;
  return [index + 1, `card-${1 + (index % 23)}`, category, amount.toFixed(2), isAuthorised].join(",");
});
write("transactions.csv", ["id,card,category,amount,authorised", ...rows]);
for (const [day, files] of Object.entries(DROPS))
  for (const file of files) write(`drops/${day}/${file}`, ["id", "1", "2"]);
