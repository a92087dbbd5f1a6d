/** A timer that is set for longer fires at once. */
export const MAX_TIMER_MS: number = 2 ** 31 - 1;

/** What the promise gives, or nothing if that takes longer than `ms`. */
export async function within<Value>(ms: number, promise: Promise<Value>): Promise<Value | undefined> {
  const late = Promise.withResolvers<undefined>();
  const timer = setTimeout(late.resolve, ms);
  try {
    return await Promise.race([promise, late.promise]);
  } finally {
    clearTimeout(timer);
  }
}
