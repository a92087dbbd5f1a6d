import * as v from "valibot";

/** A key, dotted if it is nested, with any value or only with those that pass a test. */
export type KeySelector = string | { key: string; when(value: unknown): boolean };

/** The settings of one feature. */
export interface SettingsArea {
  entries: v.ObjectEntries;
  /** Keys that can neither run a program, widen rights nor redirect a model. All others wait for trust in a project. */
  harmless?: KeySelector[];
  /** Keys that mean something else in Claude Code's files, and are not taken from them. */
  ownOnly?: KeySelector[];
}

/** An optional setting, with the words that editors show for it. */
export function described<Schema extends v.GenericSchema>(
  schema: Schema,
  description: string,
): v.OptionalSchema<v.GenericSchema<unknown, v.InferOutput<Schema>>, undefined> {
  return v.optional(v.pipe(schema, v.description(description)));
}

export function selects(selectors: readonly KeySelector[], key: string, value: unknown): boolean {
  return selectors.some((selector) =>
    typeof selector === "string" ? selector === key : selector.key === key && selector.when(value)
  );
}

export function selectsBelow(selectors: readonly KeySelector[], key: string): boolean {
  return selectors.some((selector) => (typeof selector === "string" ? selector : selector.key).startsWith(`${key}.`));
}
