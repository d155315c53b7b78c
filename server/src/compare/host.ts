import { rmSync } from "node:fs";
import { toEngineError } from "../engines/duckdb/errors";
import { LocalComparison } from "./local";
import type { Call, Reply } from "./messages";
import type { Comparison } from "./plan";

let comparison: Comparison;
let scratch: string | undefined;

async function answer(message: Call): Promise<Reply> {
  if (message.call === "read") return { batch: await comparison.read(message.wantsRows) };
  if (message.call === "add") await comparison.add(message.side, message.rows);
  else {
    // DuckDB spills under the temporary folder, and this one the parent can clear after a kill.
    scratch = process.env.TMPDIR = process.env.TEMP = message.scratch;
    comparison = await LocalComparison.open(message.plan);
  }
  return {};
}

function failed(error: unknown): Reply {
  const { kind, message } = toEngineError(error);
  return { error: { kind, message } };
}

process.on("message", (message: Call) => {
  void answer(message)
    .catch(failed)
    .then((reply) => process.send!(reply, () => undefined));
});
// The parent has died.
process.on("disconnect", () => {
  try {
    if (scratch) rmSync(scratch, { recursive: true, force: true });
  } finally {
    // An ordinary exit would wait for a native thread that is still at work.
    process.kill(process.pid, "SIGKILL");
  }
});
// What Ctrl-C means is for the parent to say.
process.on("SIGINT", () => undefined);
