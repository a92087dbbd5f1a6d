import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { highlighter } from "../../src/tui/views/highlight.ts";
import { codeBlocks, markdown } from "../../src/tui/views/markdown.ts";

const plain = (text, width = 40) => markdown(text, width).map((row) => Bun.stripANSI(row));

test("prose is wrapped between words, under its bullet", () => {
  expect(plain("# Title\n\n\n- **bold** words and `code` that go on\n> quoted", 24)).toEqual([
    "Title",
    "",
    "• bold words and code",
    "  that go on",
    "│ quoted",
  ]);
});

test("names with underscores, tildes, tags and products stay as they were written", () => {
  const line = "snake_case_name ~/a and ~/b Map<K, V> 2 * 3 * 4 &amp;";
  expect(plain(line, 80)).toEqual([line]);
});

test("a link shows where it leads", () => {
  expect(plain("[the docs](https://example.com/a)")).toEqual(["the docs (https://example.com/a)"]);
});

test("code keeps its every character, with no gutter and no line break", () => {
  const code = [`curl ${"--flag ".repeat(30)}`, "\tindented **not bold**", "", "| not | a table |"];
  expect(plain(["```sh", ...code, "```"].join("\n")).slice(1, -1)).toEqual(code);
});

test("code inside a list loses the list's indent, and a longer fence holds a shorter", () => {
  expect(plain("1. Run:\n   ```\n   ls\n   ```")).toEqual(["1. Run:", "───", "ls", "───"]);
  expect(plain("````md\n```\n````")).toEqual(["─── md", "```", "───"]);
  expect(codeBlocks("1. Run:\n   ```\n   ls\n   ```")).toEqual(["ls"]);
});

test("a run of backticks of any length is shown", () => {
  expect(plain("`".repeat(2_000_000), 80).join("")).toHaveLength(2_000_000);
});

test("a table gets columns, or becomes records where they cannot fit", () => {
  const source = "| Name | Size |\n|---|--:|\n| 漢字 | 7 |";
  expect(plain(source)).toEqual(["Name  Size", "────  ────", "漢字     7"]);
  expect(plain("| A | B |\n|---|---|\n| a long cell | another one |", 16)).toEqual([
    "A: a long cell",
    "B: another one",
  ]);
});

test("a comment keeps its colour over several lines, and what follows does not", () => {
  const paint = highlighter("typescript");
  const rows = ["/* one", "const two", "*/", "const three // note", "const four"].map((line) => paint(line));
  expect(rows[1]).toBe("\x1b[2mconst two\x1b[22m");
  expect(rows[4]).toBe(highlighter("ts")("const four"));
  expect(rows[4]).not.toContain("\x1b[2m");
});

test("highlighting never changes the text", () => {
  const lines = fc.array(fc.string({ unit: fc.constantFrom(..."ab1 \"'`/*#<>{}$\\=-") }));
  fc.assert(fc.property(fc.constantFrom("ts", "bash", "py", "html", "yaml", "md"), lines, (language, code) => {
    const paint = highlighter(language);
    expect(code.map((line) => Bun.stripANSI(paint(line)))).toEqual(code);
  }));
});
