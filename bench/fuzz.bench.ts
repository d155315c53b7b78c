// A million seeded inputs through the parser, the model, the SQL scopes, completion and the formatter. INPUTS sets
// how many, and FIRST_SEED where they start. It exits 1 on an exception, or on a range outside the text.
import { fuzz } from "../test/ide/invariants";

async function main(first: number, count: number): Promise<void> {
  let failures = 0;
  let slowest = { seed: first, ms: 0 };
  for (let seed = first; seed < first + count; seed++) {
    const start = performance.now();
    await fuzz(seed).catch((error: Error) => {
      if (++failures <= 10) console.log(error.message);
    });
    const ms = Math.round(performance.now() - start);
    if (ms > slowest.ms) slowest = { seed, ms };
  }
  console.table([{ inputs: count, failures, "slowest seed": slowest.seed, "its ms": slowest.ms }]);
  process.exitCode = Math.sign(failures);
}

void main(Number(process.env.FIRST_SEED ?? 0), Number(process.env.INPUTS ?? 1_000_000));
