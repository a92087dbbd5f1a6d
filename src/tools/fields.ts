import * as v from "valibot";

/** An optional whole number that is not negative. The bound is checked but not listed, to save tokens. */
export function optionalCount(): v.OptionalSchema<v.GenericSchema<number>, undefined> {
  return v.optional(v.pipe(v.number(), v.integer(), v.check((count) => count >= 0, "cannot be negative")));
}
