import { type Settled, unwrap } from "../base/settled";

/**
 * Code that needs answers from a source. It runs at once up to its first `yield*` on a request, and goes on when a round
 * has answered that. It cannot `await`, so all work that is started together has asked before the round is planned.
 */
export type Work<Result> = Generator<Pending<unknown>, Result, void>;

/** A value that a later round gives. `yield*` waits for it. */
export class Pending<Value> {
  private result: Settled<Value> | undefined;
  private readonly waiting: (() => void)[] = [];

  /** Undefined until it is known. */
  get settled(): Settled<Value> | undefined {
    return this.result;
  }

  /** Resumes all that waits for it, before this call returns. */
  settle(result: Settled<Value>): void {
    this.result ??= result;
    for (const resume of this.waiting.splice(0)) resume();
  }

  whenSettled(resume: (result: Settled<Value>) => void): void {
    if (this.result) resume(this.result);
    else this.waiting.push(() => this.whenSettled(resume));
  }

  *[Symbol.iterator](): Work<Value> {
    while (!this.result) yield this;
    return unwrap(this.result);
  }
}

/** Runs work up to its first unanswered request, and does not wait for it. */
export function start<Result>(work: Waitable<Result>): Pending<Result> {
  if (work instanceof Pending) return work;
  const pending = new Pending<Result>();
  const resume = (): void => {
    let step: IteratorResult<Pending<unknown>, Result>;
    try {
      step = work.next();
    } catch (error) {
      return pending.settle({ error });
    }
    if (step.done) pending.settle({ value: step.value });
    else step.value.whenSettled(resume);
  };
  resume();
  return pending;
}

/** Work, or work that has been started. */
export type Waitable<Result> = Work<Result> | Pending<Result>;
type Results<All> = { -readonly [At in keyof All]: All[At] extends Waitable<infer Result> ? Result : never };

/** Starts all of them, so that their requests share a round. Of several errors, it throws the first in the list. */
export function* all<const All extends readonly Waitable<unknown>[]>(works: All): Work<Results<All>> {
  const results: unknown[] = [];
  for (const pending of works.map(start)) results.push(yield* pending);
  return results as Results<All>;
}

/** Gives what `recover` makes of an error, in place of throwing it. */
export function* orElse<Result, Other>(
  work: Waitable<Result>,
  recover: (error: unknown) => Other,
): Work<Result | Other> {
  const settled = yield* attempt(work);
  return "value" in settled ? settled.value : recover(settled.error);
}

/** Gives an error as a value, in place of throwing it. */
export function* attempt<Result>(work: Waitable<Result>): Work<Settled<Result>> {
  try {
    return { value: yield* work };
  } catch (error) {
    return { error };
  }
}
