import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { readLines } from "../../src/platform/lines.ts";

async function* inPieces(text, size) {
  const bytes = Buffer.from(text);
  for (let start = 0; start < bytes.length; start += size) yield bytes.subarray(start, start + size);
}

test("lines are the same however the bytes are cut", async () => {
  const lines = fc.array(fc.constantFrom("{}", "日本語", "😀 a\u2028b", "x".repeat(50)));
  await fc.assert(fc.asyncProperty(lines, fc.integer({ min: 1, max: 9 }), async (given, size) => {
    expect(await Array.fromAsync(readLines(inPieces(given.join("\n\n"), size)))).toEqual(given);
  }));
});

test("a line past the limit is refused", async () => {
  await expect(Array.fromAsync(readLines(inPieces("x".repeat(100), 10), 50))).rejects.toThrow("A message is over");
});
