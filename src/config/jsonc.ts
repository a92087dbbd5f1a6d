import type { JsonObject } from "../protocol/message.ts";

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The object in a JSON text that may have comments and trailing commas. Errors name `file`, the line and the column. */
export function parseJsonObject(text: string, file: string, warn?: (warning: string) => void): JsonObject {
  // Unlike import(), require() can put off loading a module in code that does not wait.
  const lenient = (): typeof import("./lenient-json.ts") => require("./lenient-json.ts");
  return plainObject(text) ?? lenient().parseLeniently(text, file, warn);
}

/** Most files are plain JSON with no key twice, and the built-in parser is much faster. */
function plainObject(text: string): JsonObject | undefined {
  const countColons = (json: string): number => json.replace(/"[^"\\]*(\\.[^"\\]*)*"|[^":]+/g, "").length;
  try {
    const value = JSON.parse(text);
    return isObject(value) && countColons(text) === countColons(JSON.stringify(value)) ? value : undefined;
  } catch {
    return undefined;
  }
}
