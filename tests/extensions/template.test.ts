import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { listSkills } from "../../src/extensions/skills/listing.ts";
import { fillPieces, mentions, splitArguments, splitPieces } from "../../src/extensions/skills/template.ts";
import { estimateTokens } from "../../src/platform/tokens.ts";
import { makePlace } from "../support/place.ts";

const fill = (body, args, names = []) => fillPieces(splitPieces(body), { args, names, variables: { DIR: "/a b" } });
const text = (...given) => fill(...given).map((piece) => piece.text).join("");
const quoted = (word) => `"${word.replace(/["\\]/g, "\\$&")}"`;

test.each([
  ["$0 then $1, $ARGUMENTS[1]", 'one "two words"', "one then two words, two words"],
  ["all: $ARGUMENTS", "$& $0 !`id`", "all: $& $0 !`id`"],
  ["$0 $3 \\$0 $HOME ${DIR} ${OTHER}", "a", "a $3 $0 $HOME /a b ${OTHER}"],
  ["$first|$second|", "a", "a||"],
  ["No place", "a b", "No place\n\nARGUMENTS: a b"],
  ["Empty: $ARGUMENTS.", "", "Empty: ."],
])("%j takes %j", (body, args, expected) => {
  expect(text(body, args, ["first", "second"])).toBe(expected);
});

test("apostrophes in prose do not join words", () => {
  expect(splitArguments(`don't say it's 'a b' c\\ d`)).toEqual(["don't", "say", "it's", "a b", "c d"]);
});

test("quoted words split back into themselves", () => {
  fc.assert(fc.property(fc.array(fc.string()), (words) => {
    expect(splitArguments(words.map(quoted).join(" "))).toEqual(words);
  }));
});

test("commands are told from text", () => {
  const commands = splitPieces("a !`one` KEY=!`no` wow!`no`\n```!\ntwo\nthree\n```\n").filter(({ kind }) =>
    kind === "command"
  );
  expect(commands.map((piece) => piece.text)).toEqual(["one", "two\nthree"]);
});

test("an argument reaches a command as the same text, wherever it is quoted", () => {
  const { cwd } = makePlace({}, { git: false });
  const marks = fc.constantFrom(
    "'",
    '"',
    "`",
    "$(echo x)",
    "$HOME",
    ";",
    " ",
    "\\",
    "*",
    "#",
    ")",
    "(",
    "\n",
    "a",
    "é",
    "&",
  );
  const template = "printf '%s|' $0 \"$0\" '$0' \"it's $0\" \"$(printf '%s.' $0)\" \\\"$0";
  fc.assert(
    fc.property(fc.array(marks, { minLength: 1, maxLength: 8 }), (parts) => {
      const word = parts.join("");
      const { stdout } = Bun.spawnSync(["bash", "-c", text(`!\`${template}\``, quoted(word))], { cwd });
      expect(stdout.toString()).toBe(`${word}|${word}|${word}|it's ${word}|${word}.|"${word}|`);
    }),
    { numRuns: 60 },
  );
});

test.each([["cat <<E\n$0\nE"], ["echo `echo $0`"], ["echo hi # $0"], ["echo $(($0))"]])(
  "where quoting cannot be trusted, as in %j, only a plain argument passes",
  (command) => {
    expect(() => text(`\`\`\`!\n${command}\n\`\`\``, "'$(id)'")).toThrow("cannot be quoted safely");
    expect(text(`\`\`\`!\n${command}\n\`\`\``, "42")).toBe(command.replace("$0", "42"));
  },
);

test("mentions leave out punctuation and addresses", () => {
  expect(mentions('See @a/b.md, (@c.ts) and @"d e.md". Not me@example.com')).toEqual(["a/b.md", "c.ts", "d e.md"]);
});

test("a listing never passes its budget, and accounts for every skill", () => {
  const description = fc.oneof(
    fc.string({ unit: "grapheme", maxLength: 300, size: "max" }),
    fc.lorem({ maxCount: 60 }),
  );
  fc.assert(
    fc.property(
      fc.array(description, { maxLength: 60, size: "max" }),
      fc.integer({ min: 40, max: 3000 }),
      fc.lorem(),
      (all, budget, prompt) => {
        const skills = all.map((description, index) => ({ name: `skill-${index}`, description }));
        const { text, entries } = listSkills(skills, budget, "Skills:", prompt);
        expect(estimateTokens(text)).toBeLessThanOrEqual(budget);
        expect(entries.size + Number(/^(\d+) more/m.exec(text)?.[1] ?? 0)).toBe(skills.length);
      },
    ),
  );
});
