import { resolve } from "node:path";
import { readText } from "../platform/files.ts";
import { UsageError } from "../protocol/errors.ts";
import { isObject, tryParseJson } from "../protocol/json.ts";
import type { JsonObject } from "../protocol/message.ts";

/** The object in a JSON text that may have comments and trailing commas. Errors name `file`, the line and the column. */
export function parseJsonObject(text: string, file: string, warn?: (warning: string) => void): JsonObject {
  // Unlike import(), require() can put off loading a module in code that does not wait.
  const lenient = (): typeof import("./lenient-json.ts") => require("./lenient-json.ts");
  return plainObject(text) ?? lenient().parseLeniently(text, file, warn);
}

/** The same for a file, or nothing if there is none. */
export function readJsonFile(file: string): JsonObject | undefined {
  const text = readText(file);
  return text === undefined ? undefined : parseJsonObject(text, file);
}

/** The text that a flag gives, as JSON or by a file's name, and what to call it: the flag, or that file. */
export function jsonOrFile(flag: string, given: string): { file: string; text: string } {
  if (/^\s*[{[]/.test(given)) return { file: flag, text: given };
  const file = resolve(given);
  const text = readText(file);
  if (text === undefined) throw new UsageError(`${flag}: ${file} is not a file.`);
  return { file, text };
}

/** Most files are plain JSON with no key twice, and the built-in parser is much faster. */
function plainObject(text: string): JsonObject | undefined {
  const countColons = (json: string): number => json.replace(/"[^"\\]*(\\.[^"\\]*)*"|[^":]+/g, "").length;
  const value = tryParseJson(text);
  return isObject(value) && countColons(text) === countColons(JSON.stringify(value)) ? value : undefined;
}
