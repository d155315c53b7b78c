/** What some work gave, or what it threw. It lets one caller's fault wait until that caller asks. */
export type Settled<Value> = { readonly value: Value } | { readonly error: unknown };

export function settle<Value>(promise: Promise<Value>): Promise<Settled<Value>> {
  return promise.then(
    (value) => ({ value }),
    (error: unknown) => ({ error }),
  );
}

export function unwrap<Value>(settled: Settled<Value>): Value {
  if ("error" in settled) throw settled.error;
  return settled.value;
}
