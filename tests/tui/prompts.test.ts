import { expect, test } from "bun:test";
import { appendFileSync, statSync } from "node:fs";
import { wordsOf } from "../../src/platform/words.ts";
import { PromptHistory } from "../../src/tui/prompt-history.ts";
import { makePlace } from "../support/place.ts";

test("words keep quoted and escaped spaces, and expand nothing", () => {
  expect(wordsOf(`don't "a b" '/x y.png' @"c d" e\\ f $HOME *`)).toEqual([
    "don't",
    "a b",
    "/x y.png",
    "@c d",
    "e f",
    "$HOME",
    "*",
  ]);
});

test("prompts are kept privately, by two terminals at once, past a damaged line", () => {
  const file = makePlace({}, { git: false }).at("~/prompts/a.ndjson");
  const [one, two] = [new PromptHistory(file), new PromptHistory(file)];
  one.add("first\nof two lines");
  appendFileSync(file, '{"version":1,"pro\n');
  two.add("second");
  one.add("third");
  expect(new PromptHistory(file).all()).toEqual(["first\nof two lines", "second", "third"]);
  expect(statSync(file).mode & 0o077).toBe(0);
});

test("the file of prompts does not grow without end", () => {
  const file = makePlace({}, { git: false }).at("~/a.ndjson");
  const history = new PromptHistory(file);
  for (let at = 0; at < 2500; at++) history.add(`prompt ${at}`);
  const kept = new PromptHistory(file).all();
  expect(kept.length).toBeLessThanOrEqual(2000);
  expect(kept.at(-1)).toBe("prompt 2499");
});
