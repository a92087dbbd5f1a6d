import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { flagField, listField, parseFrontMatter, textField } from "../../src/platform/front-matter.ts";

const header = (text) => parseFrontMatter(`---\n${text}\n---\nBody`).fields;

test.each([
  ["a colon", "description: Use when: releasing", "Use when: releasing"],
  ["folded text", "description: >\n  one\n  two", "one two"],
  ["folded text beside a bad entry", "description: >-\n  one\n  two\ntools: *", "one two"],
  ["lines at the margin", "description: Use: this\n<example>a b</example>", "Use: this <example>a b</example>"],
  ["written line ends", "description: Use: a\\nb", "Use: a\nb"],
  ["quotes inside quotes", 'description: "Say "hi""', 'Say "hi"'],
  ["no space after the colon", "description:tight", "tight"],
  ["another letter case", "Description: Loud", "Loud"],
  ["an indented header", "  description: Use: it\n  name: x", "Use: it"],
  ["a number sign", "description: Fix issue #12 today", "Fix issue #12 today"],
  ["a comment", "description: Fix it # not this", "Fix it"],
])("a description with %s is read", (_name, text, expected) => {
  expect(textField(header(text), "description")).toBe(expected);
});

test.each([["[issue]"], ["[issue] [area]"], ["[optional: a name]"], ["<file> [--all]"]])(
  "the hint %s stays as written",
  (hint) => {
    expect(textField(header(`argument-hint: ${hint}`), "argument-hint")).toBe(hint);
  },
);

test.each([
  ["allowed-tools: Read, Bash(a, b)"],
  ["allowedTools: [Read, 'Bash(a, b)']"],
  ["allowed-tools: [Read, Bash(a, b)]"],
  ["allowed-tools:\n\u00a0\u00a0-\u00a0Read\n\u00a0\u00a0-\u00a0Bash(a, b)"],
  ["allowed_tools:\n  - Read\n  - Bash(a, b)"],
  ["description: a: b\nallowed-tools:\n- Read\n- Bash(a, b)"],
  ["allowed-tools:\n\t- Read\n\t- Bash(a, b)"],
])("a list is read from %j", (text) => {
  expect(listField(header(text), "allowed-tools")).toEqual(["Read", "Bash(a, b)"]);
});

test("flags take their usual spellings", () => {
  const read = (word) => flagField(header(`flag: ${word}`), "flag");
  expect(["yes", "On", "1", "TRUE", "no", "off", "0", "maybe"].map(read))
    .toEqual([true, true, true, true, false, false, false, undefined]);
});

test("text between two rules, or after an unclosed one, is not lost", () => {
  for (const text of ["---\nJust some prose.\n---\nMore", "---\nname: x\nNo end"]) {
    expect(parseFrontMatter(text)).toMatchObject({ fields: {}, body: text });
  }
});

test("any text parses, and the body is its end", () => {
  const piece = fc.oneof(fc.constantFrom("---\n", "\n", "a: ", "- ", "  ", "*", "[", '"', "&a ", "|"), fc.string());
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const text = `---\n${pieces.join("")}`;
      const { fields, body } = parseFrontMatter(text);
      expect(text.endsWith(body)).toBe(true);
      expect(() => [textField(fields, "a"), listField(fields, "a")]).not.toThrow();
    }),
    { numRuns: 500 },
  );
});

test("a value survives its neighbour's bad YAML, a byte-order mark and any line end", () => {
  const value = fc.string({ unit: "grapheme", minLength: 1 }).filter((text) => text.trim() === text);
  const noise = fc.constantFrom("", "tools: *\n", "hint: [a] [b]\n");
  fc.assert(
    fc.property(
      value,
      noise,
      fc.constantFrom("\n", "\r\n", "\r"),
      fc.constantFrom("", "\ufeff", "\n"),
      (text, bad, end, start) => {
        const { fields, body } = parseFrontMatter(
          start + `---\n${bad}name: ${JSON.stringify(text)}\n---\nA\nB`.replaceAll("\n", end),
        );
        expect([textField(fields, "name"), body]).toEqual([text, "A\nB"]);
      },
    ),
  );
});
