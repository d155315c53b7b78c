// Whether valid SQL is ever flagged, and whether a misspelt column is found at its place, on queries that people wrote.
// SPIDER names a JSON file of [{ database, schema: [CREATE statements], queries }], made from Spider (Yu et al., 2018).
import { readFileSync } from "node:fs";
import { check } from "../test/ide/checking";
import { TestProject } from "../test/support/project";

interface Database {
  database: string;
  schema: string[];
  queries: string[];
}

const HEAD = "rule r\n  failed_rows: ";

/** Every use of a column, found with no help from the code under test: a word outside quotes that the schema declares. */
function columnUses(query: string, { schema }: Database): { index: number; word: string }[] {
  const columns = new Set(
    schema.flatMap((table) => [...table.matchAll(/[(,] ?"(\w+)"/g)].map(([, name]) => name!.toLowerCase())),
  );
  return [...query.matchAll(/'[^']*'|"[^"]*"|\w+/g)]
    .filter(({ 0: word, index }) => {
      const isOther =
        /\b(from|join|as)\s+$/i.test(query.slice(0, index)) || /^\s*[.(]/.test(query.slice(index + word.length));
      return columns.has(word.toLowerCase()) && !isOther;
    })
    .map(({ 0: word, index }) => ({ index, word }));
}

async function main(path: string): Promise<void> {
  const tally = () => ({
    queries: 0,
    flagged: 0,
    "with a column": 0,
    typos: 0,
    "found in place": 0,
    "right suggestion": 0,
  });
  const tallies = { engine: tally(), "cached catalog": tally() };
  for (const database of JSON.parse(readFileSync(path, "utf8")) as Database[]) {
    const folder = await TestProject.onSqlite(
      database.schema.filter((table) => !table.includes("sqlite_sequence")).join("\n"),
    );
    for (const [judge, counts] of Object.entries(tallies)) {
      // One file of rules, each with the place where its typo starts.
      const run = async (queries: string[]) => {
        const rules = queries.map((query, index) => `${HEAD.replace("r\n", `r${index}\n`)}${query}\n`);
        const found = await check(folder, rules.join(""), { offline: judge !== "engine" });
        let start = 0;
        return rules.map((rule, index) => {
          const from = (start += rule.length) - queries[index]!.length - 1;
          return {
            from,
            own: found.filter(({ location }) => location.start >= start - rule.length && location.start < start),
          };
        });
      };
      for (const { own } of await run(database.queries)) {
        counts.queries++;
        counts.flagged += Math.sign(own.length);
        for (const { message } of own) console.log(`${judge} flags: ${message}`);
      }
      counts["with a column"] += database.queries.filter((query) => columnUses(query, database).length > 0).length;
      const typos = database.queries.flatMap((query) =>
        columnUses(query, database).map(({ index, word }) => ({
          index,
          word,
          query: `${query.slice(0, index + 1)}q${query.slice(index + 1)}`,
        })),
      );
      (await run(typos.map(({ query }) => query))).forEach(({ from, own }, at) => {
        const { index, word, query } = typos[at]!;
        const isInPlace =
          own.length === 1 && own[0]!.location.start === from + index && own[0]!.word.length === word.length + 1;
        counts.typos++;
        counts["found in place"] += Number(isInPlace);
        counts["right suggestion"] += Number(
          own[0]?.fixes?.[0]?.edits[0]!.text.replaceAll('"', "").toLowerCase() === word.toLowerCase(),
        );
        if (!isInPlace)
          console.log(`${judge} misses ${word} in ${query}: ${own.map(({ message }) => message).join(" ")}`);
      });
    }
  }
  console.table(tallies);
}

if (process.env.SPIDER) void main(process.env.SPIDER);
else console.log("Set SPIDER to the path of the queries' file.");
