import type { JsonObject } from "./message.ts";

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The value in a text, or nothing if it is not JSON. */
export function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** What a JSON Schema's `$ref` within the same document names. */
export function pointedTo(root: JsonObject, reference: string): unknown {
  const keys = reference.split("/").slice(1).map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
  return keys.reduce<unknown>((part, key) => (part as JsonObject | undefined)?.[key], root);
}
