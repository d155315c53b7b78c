import pLimit from "p-limit";
import { counted } from "../base/text/prose";
import { EngineError, type RowBatch } from "../engines/engine";
import type { BreakBatch, Comparison, ComparisonPlan } from "./plan";

export interface CompareOptions {
  readonly isolate: boolean;
  readonly signal: AbortSignal | undefined;
  /** Asked before each batch. Once it is false, breaks are only counted. */
  wantsRows(): boolean;
  note(text?: string): void;
}

const NOTE_EVERY_MS = 500;
// Only two comparisons run at once, since each may take its whole memory limit.
const places = pLimit(2);

/** The breaks between two streams of rows, in the order of their keys. The last batch has the tally. */
export async function* compare(
  plan: ComparisonPlan,
  sides: readonly [AsyncIterable<RowBatch>, AsyncIterable<RowBatch>],
  options: CompareOptions,
): AsyncGenerator<BreakBatch, void> {
  let notedAt = performance.now();
  let hasNoted = false;
  const note = (text: string): void => {
    if (performance.now() - notedAt < NOTE_EVERY_MS) return;
    [notedAt, hasNoted] = [performance.now(), true];
    options.note(text);
  };
  let comparison: Comparison | undefined;
  try {
    // The next comparison may start once this one has its first breaks, so a slow reader of them holds up no run.
    let batch = await places(async () => {
      const { openComparison } = await (options.isolate ? import("./remote") : import("./local"));
      options.signal?.throwIfAborted();
      comparison = await openComparison(plan, options.signal);
      for (const side of [0, 1] as const) {
        let count = 0;
        for await (const { rows } of sides[side]) {
          await comparison.add(side, rows);
          note(`read ${counted((count += rows.length), "row")} of ${plan.datasets[side]}`);
        }
      }
      if (hasNoted) options.note("comparing");
      return comparison.read(options.wantsRows());
    });
    for (yield batch; !batch.tally; yield batch) batch = await comparison!.read(options.wantsRows());
  } catch (error) {
    throw options.signal?.aborted ? new EngineError("cancelled", "The comparison was stopped.") : error;
  } finally {
    await comparison?.close();
    if (hasNoted) options.note();
  }
}
