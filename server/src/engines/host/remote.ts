import type { Catalog, Column, TableRef } from "../../language/sql/catalog";
import { messageOf } from "../../base/text/prose";
import { Deadline } from "../deadline";
import { EngineError } from "../engine";
import type { Engine, EngineErrorDetails, EngineErrorKind, QueryOptions, RowBatch } from "../engine";

export type Request =
  | { readonly call: "catalog"; readonly only?: TableRef }
  | ({ readonly call: "describe" | "query"; readonly sql: string } & Pick<QueryOptions, "settings" | "asWritten">)
  /** Asks for the open query's next batch. */
  | { readonly call: "next" };

/** The answer to `query` and `next`. */
export interface Step {
  readonly batch?: RowBatch;
  readonly done: boolean;
}

/** An `EngineError` as data, since a class does not survive the crossing. */
export interface Failure {
  readonly kind: EngineErrorKind;
  readonly message: string;
  readonly details: EngineErrorDetails;
}

export type Reply = { readonly value: unknown } | { readonly failure: Failure };

/** One call's own way to the thread or process that does the work. It carries one request at a time. */
export interface Line {
  ask(request: Request): Promise<Reply>;
  /** Ends the call, and stops whatever it has running or open. */
  hangUp(): void;
}

export interface Exchange {
  dial(): Line;
  close(): Promise<void>;
}

export function failed(error: unknown): Reply {
  const { kind, message, details } =
    error instanceof EngineError ? error : new EngineError("source", `The engine failed: ${messageOf(error)}`);
  return { failure: { kind, message, details } };
}

/** An engine that works elsewhere, so that this thread is always free to end a call. */
export class RemoteEngine implements Engine {
  private readonly calls = new Set<AbortController>();

  constructor(
    private readonly exchange: Exchange,
    private readonly timeoutMs: number,
  ) {}

  catalog(only?: TableRef, signal?: AbortSignal): Promise<Catalog> {
    return this.askOnce({ call: "catalog", only }, signal);
  }

  describe(sql: string, options: QueryOptions = {}): Promise<readonly Column[]> {
    return this.askOnce({ call: "describe", sql, settings: options.settings }, options.signal);
  }

  async *query(sql: string, options: QueryOptions = {}): AsyncIterable<RowBatch> {
    const call = this.begin(options.signal);
    try {
      let step = await call.ask<Step>({ call: "query", sql, settings: options.settings, asWritten: options.asWritten });
      for (; !step.done; step = await call.ask<Step>({ call: "next" })) yield step.batch!;
      call.end();
      if (step.batch) yield step.batch;
    } finally {
      call.end();
    }
  }

  close(): Promise<void> {
    for (const call of this.calls) call.abort();
    return this.exchange.close();
  }

  private async askOnce<Value>(request: Request, signal: AbortSignal | undefined): Promise<Value> {
    const call = this.begin(signal);
    try {
      return await call.ask(request);
    } finally {
      call.end();
    }
  }

  private begin(signal: AbortSignal | undefined): { ask<Value>(request: Request): Promise<Value>; end(): void } {
    const controller = new AbortController();
    const stop = (): void => controller.abort();
    if (signal?.aborted) stop();
    const deadline = new Deadline(this.timeoutMs, controller.signal);
    let line: Line | undefined;
    const end = (): void => {
      if (!this.calls.delete(controller)) return;
      signal?.removeEventListener("abort", stop);
      deadline.dispose();
      line?.hangUp();
    };
    this.calls.add(controller);
    signal?.addEventListener("abort", stop);
    // A stream that nobody is reading must let go too.
    deadline.signal.addEventListener("abort", end);

    const ask = async <Value>(request: Request): Promise<Value> => {
      if (deadline.error) throw deadline.error;
      line ??= this.exchange.dial();
      const reply = await deadline.race(line.ask(request));
      if ("failure" in reply) throw new EngineError(reply.failure.kind, reply.failure.message, reply.failure.details);
      return reply.value as Value;
    };
    return { ask, end };
  }
}
