// The one protocol between this program and its child processes and threads: the parent calls a method by name.
import type { Settled } from "../settled";

/** What a child offers. Arguments and results are copied across, so they are plain data. */
export type Methods<Api> = { readonly [Name in keyof Api]: (...args: never[]) => unknown };

export interface CallMessage {
  readonly id: number;
  readonly method: string;
  readonly args: unknown[];
}

export type AnswerMessage = { readonly id: number } & Settled<unknown>;

/** The errors that calls to a child reject with. */
export interface ChildErrors {
  /** From the data that the child made of its error, since a class does not survive the copying. */
  thrown(data: unknown): unknown;
  /** For every call in flight when the child ends, and every later one. */
  ended(how: string): Error;
}

/** The parent's side. Calls may overlap. */
export abstract class Child<Api extends Methods<Api>> {
  private readonly waiting = new Map<number, { resolve(value: unknown): void; reject(error: unknown): void }>();
  private lastId = 0;
  private ending: Error | undefined;

  constructor(private readonly errors: ChildErrors) {}

  get hasEnded(): boolean {
    return this.ending !== undefined;
  }

  get isBusy(): boolean {
    return this.waiting.size > 0;
  }

  call<Name extends keyof Api & string>(
    method: Name,
    ...args: Parameters<Api[Name]>
  ): Promise<Awaited<ReturnType<Api[Name]>>> {
    return new Promise((resolve, reject) => {
      if (this.ending) return reject(this.ending);
      this.waiting.set(++this.lastId, { resolve, reject });
      this.send({ id: this.lastId, method, args });
    });
  }

  protected abstract send(message: CallMessage): void;

  protected receive(answer: AnswerMessage): void {
    const call = this.waiting.get(answer.id);
    this.waiting.delete(answer.id);
    if ("error" in answer) call?.reject(this.errors.thrown(answer.error));
    else call?.resolve(answer.value);
  }

  protected end(how: string): void {
    this.ending ??= this.errors.ended(how);
    for (const call of this.waiting.values()) call.reject(this.ending);
    this.waiting.clear();
  }
}

/** The child's side. `errorAsData` says what the parent learns of an error that a method throws. */
export async function answer(
  api: object,
  { id, method, args }: CallMessage,
  errorAsData: (error: unknown) => unknown,
): Promise<AnswerMessage> {
  try {
    return { id, value: await Reflect.apply(Reflect.get(api, method), api, args) };
  } catch (error) {
    return { id, error: errorAsData(error) };
  }
}
