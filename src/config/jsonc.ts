import { type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { UsageError } from "../protocol/errors.ts";
import type { JsonObject } from "../protocol/message.ts";

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The object in a JSON text that may have comments and trailing commas. Errors name `file`, the line and the column. */
export function parseJsonObject(text: string, file: string): JsonObject {
  function fail(offset: number, problem: string): never {
    const lines = text.slice(0, offset).split(/\r\n?|\n/);
    throw new UsageError(`${file}:${lines.length}:${(lines.at(-1)?.length ?? 0) + 1}: ${problem}.`);
  }

  function valueOf({ type, value, children = [] }: Node): unknown {
    if (type === "array") return children.map(valueOf);
    if (type !== "object") return value;
    const entries = new Map<string, unknown>();
    for (const property of children) {
      const [key, child] = property.children as [Node, Node];
      const next = valueOf(child);
      // Keeping only the last, as JSON.parse does, could lose a list of deny rules without a word.
      if (entries.has(key.value) && !key.value.startsWith("//") && !Bun.deepEquals(entries.get(key.value), next)) {
        fail(key.offset, `"${key.value}" is given twice. Keep one`);
      }
      entries.set(key.value, next);
    }
    return Object.fromEntries(entries);
  }

  if (text.includes("\0")) fail(0, "not UTF-8 text. Save it as UTF-8");
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (first) fail(first.offset, printParseErrorCode(first.error).replace(/\B[A-Z]/g, " $&").toLowerCase());
  const value = tree ? valueOf(tree) : {};
  return isObject(value) ? value : fail(tree?.offset ?? 0, "expected an object, {...}");
}
