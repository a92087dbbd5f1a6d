/** Calls back when the signal aborts, or at once if it has, for as long as a `using` holds the result. */
export function onAbort(signal: AbortSignal | undefined, callBack: () => void): Disposable {
  if (signal?.aborted) callBack();
  signal?.addEventListener("abort", callBack);
  return { [Symbol.dispose]: () => signal?.removeEventListener("abort", callBack) };
}

/** Waits for work that cannot be cancelled itself, but stops waiting, by throwing, when the signal aborts. */
export async function unlessAborted<Value>(signal: AbortSignal, work: Promise<Value>): Promise<Value> {
  const aborted = Promise.withResolvers<never>();
  using _listening = onAbort(signal, () => aborted.reject(signal.reason));
  return await Promise.race([aborted.promise, work]);
}
