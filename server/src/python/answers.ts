import type { RowBatch } from "../engines/engine";
import type { Answer, Question, TypedCell } from "./messages";

/** A name that a script asked for in vain. It is the one fault that the script may catch. */
export class UnknownName extends Error {}

/** What a script can ask for. */
export interface ScriptInputs {
  rows(columns: readonly string[] | null, limit: number | null, signal: AbortSignal): AsyncIterable<RowBatch>;
  /** Only a rule is given the means to ask for these. */
  readonly metrics?: { read(name: string): Promise<TypedCell>; names(): Promise<readonly string[]> };
}

interface Cursor {
  readonly batches: AsyncIterator<RowBatch>;
  readonly stop: AbortController;
  ahead?: Promise<IteratorResult<RowBatch>>;
}

/** Answers one script's questions. */
export class Answers {
  private readonly cursors = new Map<number, Cursor>();

  constructor(private readonly inputs: ScriptInputs) {}

  async to(question: Question): Promise<Answer | undefined> {
    try {
      switch (question.type) {
        case "open": {
          const stop = new AbortController();
          const batches = this.inputs.rows(question.columns, question.limit, stop.signal)[Symbol.asyncIterator]();
          this.cursors.set(question.cursor, { batches, stop });
          return await this.next(question.cursor);
        }
        case "next":
          return await this.next(question.cursor);
        case "close":
          return void (await this.closeCursor(question.cursor));
        case "metric":
          return await this.inputs.metrics!.read(question.name);
        case "metricNames":
          return { names: await this.inputs.metrics!.names() };
      }
    } catch (error) {
      if (error instanceof UnknownName) return { unknown: error.message };
      throw error;
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.cursors.keys()].map((id) => this.closeCursor(id)));
  }

  private async next(id: number): Promise<Answer> {
    const cursor = this.cursors.get(id)!;
    const step = await (cursor.ahead ?? cursor.batches.next());
    if (step.done) {
      this.cursors.delete(id);
      return { isEnd: true };
    }
    // The engine reads the next batch while the script works on this one. A failure is met when it is asked for.
    (cursor.ahead = cursor.batches.next()).catch(() => undefined);
    const { columns, rows } = step.value;
    return { columns, cells: columns.map((_, index) => rows.map((row) => row[index]!)) };
  }

  private async closeCursor(id: number): Promise<void> {
    const cursor = this.cursors.get(id);
    this.cursors.delete(id);
    cursor?.stop.abort();
    await cursor?.batches.return?.().catch(() => undefined);
  }
}
