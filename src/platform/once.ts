/** A function that computes its value on the first call, and returns the same from then on. */
export function once<Value>(compute: () => Value): () => Value {
  let memo: { value: Value } | undefined;
  return () => (memo ??= { value: compute() }).value;
}
