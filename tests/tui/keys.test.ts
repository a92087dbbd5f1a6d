import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { keyReader } from "../../src/tui/screen/keys.ts";
import { until } from "../support/place.ts";

function read(...pieces) {
  const strokes = [];
  const take = keyReader((stroke) => strokes.push(stroke));
  pieces.forEach((piece) => take(piece));
  return strokes;
}

test("a marked paste is one paste, wherever reads split it", () => {
  const marked = "\x1b[200~one\rtwo\r\x1b[201~";
  const cut = fc.nat(marked.length);
  fc.assert(fc.property(cut, cut, (a, b) => {
    const [first, second] = [Math.min(a, b), Math.max(a, b)];
    expect(read(marked.slice(0, first), marked.slice(first, second), marked.slice(second))).toEqual([
      { paste: "one\rtwo\r" },
    ]);
  }));
});

test.each([[["one\rtwo\r"]], [["one\r", "two\r"]], [["one\r", "t", "wo", "\r"]]])(
  "lines that come at once without markers are a paste: %j",
  async (pieces) => {
    const strokes = read(...pieces);
    await until(() => strokes.length > 0);
    expect(strokes).toEqual([{ paste: "one\rtwo\r" }]);
  },
);

test("keys are passed on at once, and Enter when nothing follows it", async () => {
  expect(read("a\x1b[A")).toEqual([{ key: "a" }, { key: "\x1b[A" }]);
  const strokes = read("hi\r");
  await until(() => strokes.length > 0);
  expect(strokes).toEqual([{ key: "h" }, { key: "i" }, { key: "\r" }]);
});
