/** A function that computes its value on the first call, and returns the same from then on. */
export function once<Value>(compute: () => Value): () => Value {
  let memo: { value: Value } | undefined;
  return () => (memo ??= { value: compute() }).value;
}

/** A function that passes each text on the first time that it comes, and never again. */
export function onceEach(take: (text: string) => void): (text: string) => void {
  const taken = new Set<string>();
  return (text) => {
    if (!taken.has(text)) take(text);
    taken.add(text);
  };
}
