import { type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { UsageError } from "../protocol/errors.ts";
import type { JsonObject } from "../protocol/message.ts";

/** Of a key that is given twice the last counts, as with JSON.parse. For these, that could lose deny rules. */
const RESTRICTING_KEY = /^(permissions|sandbox|filesystem|network|ask|den(y|ied)\w*)$/i;

/** For a text with comments, trailing commas, a key given twice, or a mistake. */
export function parseLeniently(text: string, file: string, warn?: (warning: string) => void): JsonObject {
  function located(offset: number, problem: string): string {
    const lines = text.slice(0, offset).split(/\r\n?|\n/);
    return `${file}:${lines.length}:${(lines.at(-1)?.length ?? 0) + 1}: ${problem}.`;
  }

  function fail(offset: number, problem: string): never {
    throw new UsageError(located(offset, problem));
  }

  function valueOf({ type, value, children = [] }: Node): unknown {
    if (type === "array") return children.map(valueOf);
    if (type !== "object") return value;
    const entries = new Map<string, unknown>();
    for (const property of children) {
      const [key, child] = property.children as [Node, Node];
      const next = valueOf(child);
      if (entries.has(key.value) && !key.value.startsWith("//") && !Bun.deepEquals(entries.get(key.value), next)) {
        if (RESTRICTING_KEY.test(key.value)) fail(key.offset, `"${key.value}" is given twice. Keep one`);
        warn?.(located(key.offset, `"${key.value}" is given twice, and only the last counts`));
      }
      entries.set(key.value, next);
    }
    return Object.fromEntries(entries);
  }

  if (text.includes("\0")) fail(0, "not UTF-8 text. Save it as UTF-8");
  const errors: ParseError[] = [];
  try {
    const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    const [first] = errors;
    if (first) {
      const problem = printParseErrorCode(first.error).replace(/\B[A-Z]/g, " $&").toLowerCase();
      const found = text.slice(first.offset, first.offset + Math.min(first.length, 20));
      fail(first.offset, `${problem} at ${found ? JSON.stringify(found) : "the end"}`);
    }
    if (tree && tree.type !== "object") fail(tree.offset, "expected an object, {...}");
    return tree ? valueOf(tree) as JsonObject : {};
  } catch (error) {
    if (error instanceof RangeError) fail(0, "nested too deeply");
    throw error;
  }
}
