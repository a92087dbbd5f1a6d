import { expect, test } from "bun:test";
import { applyPatch } from "diff";
import * as fc from "fast-check";
import { chmodSync, linkSync, lstatSync, statSync, symlinkSync } from "node:fs";
import { decode } from "../../src/tools/files/encoding.ts";
import { unifiedPatch } from "../../src/tools/files/patch.ts";
import { replaceText } from "../../src/tools/files/replace-text.ts";
import { useFileTools } from "./use-tools.ts";

const replace = (text, old, next, all?) => replaceText(text, { old, new: next, all }).text;

test.each([
  ["keeps CRLF", "a\r\nb\r\nc\r\n", "a\nb", "a\nx\nb", "a\r\nx\r\nb\r\nc\r\n"],
  ["keeps each end of mixed lines", "a\r\nb\nc\r\nd", "a\nb\nc\nd", "A\nb\nx\nc\nD", "A\r\nb\nx\nc\r\nD"],
  ["ends lines added to an unended file as the others", "a\r\nb", "b", "b\nc", "a\r\nb\r\nc"],
  ["takes CRLF in a quote of an LF file", "a\nb\n", "a\r\nb", "a\r\nc", "a\nc\n"],
  ["removes a CRLF line whole", "a\r\nb\r\nc\r\n", "\nb", "", "a\r\nc\r\n"],
  ["inserts dollar signs as they are", "x\n", "x", "$$ $& $' $` $1", "$$ $& $' $` $1\n"],
  [
    "writes tabs for spaces",
    "f {\n\tif a {\n\t\tb\n\t}\n}\n",
    "  if a {\n    b\n  }",
    "  if a {\n    for {\n      b\n    }\n  }",
    "f {\n\tif a {\n\t\tfor {\n\t\t\tb\n\t\t}\n\t}\n}\n",
  ],
  ["writes a Makefile's tabs", "all:\n\tcc a\n", "    cc a\n", "    cc a\n    cc b\n", "all:\n\tcc a\n\tcc b\n"],
  ["writes spaces for tabs", "a:\n  b\n", "\tb", "\tif x:\n\t\tb", "a:\n  if x:\n    b\n"],
  [
    "moves a block that was quoted too shallow",
    "class A:\n    def f():\n        if x:\n            y\n",
    "if x:\n    y",
    "if x:\n    y\nelse:\n    z",
    "class A:\n    def f():\n        if x:\n            y\n        else:\n            z\n",
  ],
  [
    "moves lines added to one that was quoted too shallow",
    "def f():\n    if x:\n        return 1\n",
    "    return 1",
    "    y = 2\n    return y",
    "def f():\n    if x:\n        y = 2\n        return y\n",
  ],
  [
    "takes a quote that starts at its first line's text",
    "\t\tif a {\n\t\t\tb\n\t\t}\n",
    "if a {\n            b\n        }",
    "if c {\n            b\n        }\n        d",
    "\t\tif c {\n\t\t\tb\n\t\t}\n\t\td\n",
  ],
  [
    "leaves the spacing of repeated lines",
    "\ta  = 1 \n\tb = 2\n",
    "  a = 1\n  b = 2",
    "  a = 1\n  b = 3",
    "\ta  = 1 \n\tb = 3\n",
  ],
  ["removes a loosely quoted line with its end", "a\n\tb\r\nc\n", "  b\n", "", "a\nc\n"],
  ["removes a loosely quoted last line", "a\n\tb", "  b\n", "", "a\n"],
  ["takes a leading line end that the file lacks", "\tb\n\tc\n", "\n  b\n  c", "  b\n  d", "\tb\n\td\n"],
])("an edit %s", (_, before, old, next, after) => {
  expect(replace(before, old, next)).toBe(after);
});

test.each([
  ["two exact matches", "x\ny\nx\n", "x", "several places, at lines 1, 3"],
  ["overlapping matches", "aaa", "aa", "several places"],
  ["two loose matches", "\ta\n\tb\n\t\ta\n\t\tb\n", "  a\n  b", "several places, at lines 1, 3"],
  ["a quote whose nesting is not the file's", "if a:\n    b\nc\n", "if a:\n    b\n    c", "no regular way"],
  ["spaces for the tabs between fields", "a\tb\tc\n", "a b c", "not in the file"],
  ["other spacing between quotes", "\tf('a  b', 1)\n", "  f('a b', 1)", "not in the file"],
  ["to call it a change when the file stays the same", "\tnew\n", "new ", "what the file has"],
  ["a difference in more than whitespace", "\tab\n", "  a b", "not in the file"],
])("an edit refuses %s", (_, text, old, message) => {
  expect(() => replace(text, old, "new")).toThrow(message);
});

const piece = fc.string({ unit: fc.constantFrom("a", "b", " ", "\t", "\n", "$&", "é", "😀"), maxLength: 30 });
const mixed = fc.string({ unit: fc.constantFrom("a", "b", " ", "\n", "\r\n", "é"), maxLength: 30 });

test("an edit changes nothing outside its match, and reads back as asked", () => {
  const toLf = (text) => text.replaceAll("\r\n", "\n");
  fc.assert(
    fc.property(mixed, mixed, mixed, piece, (before, inside, after, next) => {
      const result = replace(`${before}<${inside}>${after}`, toLf(`<${inside}>`), next);
      expect(result).toStartWith(before);
      expect(result).toEndWith(after);
      expect(toLf(result)).toBe(toLf(before) + next + toLf(after));
    }),
    { numRuns: 1000 },
  );
});

test("replace_all in a CRLF file is replace_all in an LF file, with CRLF", () => {
  const toCrlf = (text) => text.replaceAll("\n", "\r\n");
  fc.assert(
    fc.property(piece, fc.nat(29), fc.integer({ min: 1, max: 4 }), piece, (body, at, length, next) => {
      const text = `${body}\n`;
      const old = [...text].slice(at % [...text].length).slice(0, length).join("");
      fc.pre(old !== next);
      expect(replace(toCrlf(text), old, next, true)).toBe(toCrlf(text.split(old).join(next)));
    }),
    { numRuns: 1000 },
  );
});

test("a block quoted in another style and at another depth is written in the file's", () => {
  const unit = fc.constantFrom("\t", "  ", "    ");
  const depths = fc.array(fc.nat(3), { maxLength: 6 });
  const show = (levels, indent, base, word) =>
    levels.map((level, index) => `${indent.repeat(base + level)}${word}${index};`).join("\n");
  fc.assert(
    fc.property(unit, unit, fc.nat(3), fc.nat(3), depths, depths, (own, other, base, otherBase, oldRest, newRest) => {
      const [old, next] = [[0, 1, 0, ...oldRest], [0, ...newRest]];
      const quote = (levels, word) => show(levels, other, otherBase, word);
      expect(replace(`top\n${show(old, own, base, "old")}\nend\n`, quote(old, "old"), quote(next, "new")))
        .toBe(`top\n${show(next, own, base, "new")}\nend\n`);
    }),
    { numRuns: 1000 },
  );
});

test("any bytes survive being decoded and encoded", () => {
  const mark = fc.constantFrom([], [0xef, 0xbb, 0xbf], [0xff, 0xfe], [0xfe, 0xff]);
  const body = fc.oneof(fc.uint8Array({ maxLength: 300 }), piece.map((text) => Buffer.from(`\ufeff${text}`)));
  fc.assert(
    fc.property(mark, body, (start, rest) => {
      const bytes = Buffer.from([...start, ...rest]);
      const { text, encode } = decode(bytes);
      expect(encode(text)).toEqual(bytes);
    }),
    { numRuns: 1000 },
  );
});

test("the diff that is shown turns the old text into the new", () => {
  const text = fc.array(fc.constantFrom("a\n", "b\n", "\n", "c"), { maxLength: 14, size: "max" }).map((all) =>
    all.join("")
  );
  fc.assert(
    fc.property(text, text, text, text, (start, old, next, end) => {
      const [before, after] = [start + old + end, start + next + end];
      expect(applyPatch(before, unifiedPatch("f", before, after))).toBe(after);
    }),
    { numRuns: 1000 },
  );
});

test("legacy encodings and UTF-16 keep their bytes", async () => {
  const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
  const shiftJis = (text) => Buffer.from(`// \x95\x5c\x8e\xa6\n${text}\n`, "latin1");
  const { edit, read } = useFileTools({ wide: utf16("a = 1\r\n"), sjis: shiftJis("a = 1") });
  await edit("wide", "a = 1", "a = 世\nb");
  expect(read("wide", null)).toEqual(utf16("a = 世\r\nb\r\n"));
  await edit("sjis", "a = 1", "a = 2");
  expect((await edit("sjis", "a = 2", "a = é")).text).toContain("not UTF-8");
  expect((await edit("sjis", "\\", "/", true)).text).toContain("inside a character");
  expect(read("sjis", null)).toEqual(shiftJis("a = 2"));
});

test("a legacy file takes no half of one of its characters", async () => {
  const bytes = (text) => Buffer.from(text, "latin1");
  // In Windows-1252 these start with an em dash and a multiplication sign.
  const files = { sjis: bytes('a = "\x97p"\n'), gbk: bytes('a = "\xd7\xd6"\n'), latin: bytes("a = caf\xe9\n") };
  const { edit, read } = useFileTools(files);
  expect((await edit("sjis", "a =", '"—" =')).text).toContain("not UTF-8");
  expect((await edit("gbk", "a =", '"×" =')).text).toContain("not UTF-8");
  await edit("gbk", "a =", '"×Ö" =');
  await edit("latin", "a =", "thé =");
  expect(Object.keys(files).map((name) => read(name, "latin1")))
    .toEqual(['a = "\x97p"\n', '"\xd7\xd6" = "\xd7\xd6"\n', "th\xe9 = caf\xe9\n"]);
});

test("a read-only file and one in UTF-32 are left alone", async () => {
  const { edit, write, read } = useFileTools({ wide: Buffer.of(0xff, 0xfe, 0, 0, 0x61, 0, 0, 0) });
  write("kept", "a", 0o444);
  expect([(await edit("kept", "a", "b")).text, read("kept")]).toEqual(["kept is read-only. Nothing was changed.", "a"]);
  expect((await edit("wide", "a", "bc")).text).toContain("binary");
});

test("mode, symbolic links and hard links survive", async () => {
  const { edit, at, read } = useFileTools({ "run.sh": "old\n", shared: "old\n" });
  chmodSync(at("run.sh"), 0o755);
  symlinkSync("run.sh", at("link"));
  linkSync(at("shared"), at("twin"));
  await edit("link", "old", "new");
  await edit("shared", "old", "longer");
  await edit("shared", "longer", "new");
  expect([read("run.sh"), read("twin")]).toEqual(["new\n", "new\n"]);
  expect([statSync(at("run.sh")).mode & 0o777, lstatSync(at("link")).isSymbolicLink()]).toEqual([0o755, true]);
});

test("edits that run at once all land", async () => {
  const numbers = [...Array(10).keys()];
  const { edit, read } = useFileTools({ list: numbers.map((number) => `old${number}\n`).join("") });
  await Promise.all(numbers.map((number) => edit("list", `old${number}`, `new${number}`)));
  expect(read("list")).toBe(numbers.map((number) => `new${number}\n`).join(""));
});

test("a miss shows the nearest lines, unless the file may not be shown", async () => {
  const text = `${"filler\n".repeat(20)}const total = price * count;\n${"filler\n".repeat(20)}`;
  const { edit } = useFileTools({ a: text, secret: text }, { mayShow: (path) => !path.endsWith("secret") });
  expect((await edit("a", "const total = price + count;", "x")).text).toContain("21\tconst total = price * count;");
  expect((await edit("secret", "const total = price + count;", "x")).text).toBe("old_string is not in the file.");
});

test("the preview is the diff of the result, and changes nothing", async () => {
  const { prepare, use, read } = useFileTools({ a: "one\ntwo\n" });
  const input = { file_path: "a", old_string: "two", new_string: "2" };
  const preview = await prepare("Edit", input).preview();
  expect(preview.patch).toBe("--- a\n+++ a\n@@ -1,2 +1,2 @@\n one\n-two\n+2\n");
  expect(read("a")).toBe("one\ntwo\n");
  expect((await use("Edit", input)).display).toEqual(preview);
});

test.each([
  ["a.ts", "const a: number = (1);\n", "(1)", "(1", "at line 1"],
  ["a.jsx", "export default <p>1</p>;\n", "</p>", "</b>", "at line 1"],
  ["a.json", '{ "a": 1 }', "1", "1,", "JSON"],
  ["tsconfig.json", '// note\n{ "a": 1 }', '"a":', '"a"', "JSONC"],
  ["a.yml", "a: [1]\n", "]", "", "YAML"],
  ["a.toml", "a = 1\n", "1", "", "TOML"],
])("an edit that breaks %s is told so, once", async (name, text, old, next, problem) => {
  const { edit } = useFileTools({ [name]: text });
  const { text: result, isError } = await edit(name, old, next);
  expect([isError, result]).toEqual([undefined, expect.stringMatching(new RegExp(`does not parse.*${problem}`))]);
  expect((await edit(name, "a", "b", true)).text).not.toContain("parse");
});

test("checking syntax runs no macro, and passes the dialects that people use", async () => {
  const { use, exists, at, write } = useFileTools();
  write("m.ts", `import * as fs from "node:fs";\nexport const m = () => fs.writeFileSync("${at("ran")}", "");`);
  for (
    const [file_path, content] of Object.entries({
      "macro.ts": `import { m } from ${JSON.stringify(at("m.ts"))} with { type: "macro" };\nm();\n`,
      "script.cjs": "#!/usr/bin/env node\nif (!module.parent) return;\n",
      "types.d.ts": "export const a: number;\nexport function f(): void;\n",
      "decorated.ts": "class A { constructor(@Inject() private b: B) {} }\nconst c = <number> d;\n",
      "stack.yaml": "a: !Ref b\n---\nc: &x 1\nd: *x\n",
    })
  ) expect((await use("Write", { file_path, content })).text).toMatch(/^Created .*lines?\.$/);
  expect(exists("ran")).toBe(false);
});
