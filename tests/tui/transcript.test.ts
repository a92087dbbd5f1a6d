import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { emptyView, reduce } from "../../src/render/reduce.ts";
import { activityRows } from "../../src/tui/views/activity.ts";
import { drawDiff } from "../../src/tui/views/diff.ts";
import { statusLine } from "../../src/tui/views/status.ts";
import { Transcript } from "../../src/tui/views/transcript.ts";

function play(events, width = 40) {
  const transcript = new Transcript();
  const rows = [];
  let view = emptyView();
  for (const event of events) {
    const next = reduce(Object.freeze(view), { at: 0, ...event });
    view = next.view;
    rows.push(...next.finished.flatMap((entry) => transcript.add(entry, width)));
  }
  return { view, rows, transcript, text: Bun.stripANSI(rows.join("\n")) };
}

const content = (text) => [{ type: "text", text }];
const reply = (text) => ({ type: "message", message: { role: "assistant", content: content(text) } });
const delta = (text) => ({ type: "delta", kind: "text", text });
const result = (name, title, text, more = {}) => ({
  type: "message",
  message: { role: "tool", callId: "1", name, title, content: content(text), ...more },
});
const pieces = (...units) => fc.array(fc.string({ unit: fc.constantFrom(...units), maxLength: 6 }));

test("an answer is drawn the same however it was streamed, and when it is read from a log", () => {
  const markdown = pieces("word ", "\n", "\n", "```", "**", "- ", "| a |", "|---|", "# ", "漢");
  fc.assert(
    fc.property(markdown, (parts) => {
      const ending = [reply(parts.join("")), reply("Next.")];
      expect(play([{ type: "request" }, ...parts.map(delta), ...ending]).rows).toEqual(play(ending).rows);
    }),
    { numRuns: 300 },
  );
});

test("no control sequence from outside reaches the terminal", () => {
  const hostile = pieces("\x1b]52;c;eA==\x07", "\x1b[2J", "\x9b", "\r", "\u202e", "&#27;", "\n", "`", "[a](", ")", "x")
    .map((parts) => parts.join(""));
  fc.assert(fc.property(hostile, (text) => {
    const { rows, view, transcript } = play([
      { type: "turn_start", prompt: text },
      reply(text),
      result(text, text, text),
      result("Bash", text, text, { isError: true }),
      result("Edit", text, "", { display: { kind: "diff", patch: `${text}\n@@ -1 +1 @@\n-${text}` } }),
      { type: "notice", level: "warning", text },
      { type: "verification", command: text, status: "failed", output: text },
      { type: "todos", todos: [{ content: text, activeForm: text, status: "in_progress" }] },
      { type: "tool_start", callId: "2", name: text, title: text },
      { type: "tool_output", callId: "2", text },
    ]);
    const all = [
      ...rows,
      ...transcript.preview(text.replaceAll("\n", ""), 40, 5),
      ...transcript.expandable.flatMap(({ entry }) => transcript.add(entry, 40, true)),
      ...activityRows(view, [{ text, when: "now" }], 0, 0, 40),
      statusLine({ model: text, mode: "plan", window: 8000 }, view, undefined, 40),
    ];
    expect(all.join("").replaceAll("\x1b", "<esc>").replace(/<esc>\[\d+m/g, "")).not.toMatch(/<esc>|[\p{Cc}\u202e]/u);
  }));
});

test("a whole line is finished at once, and only the rest stays live", () => {
  const { text, view } = play([{ type: "request" }, delta("one\ntw")]);
  expect(text.trim()).toBe("one");
  expect(view.incoming.partial).toBe("tw");
});

test("words that came before a failure stay, and an open code block does not swallow the next answer", () => {
  const { text } = play([
    { type: "request" },
    delta("```\nhalf"),
    { type: "retry", reason: "Overloaded.", delayMs: 500 },
    delta("**whole**"),
    reply("**whole**"),
  ]);
  expect(text).toBe("\n───\nhalf\n\n! Overloaded. Trying again in 0.5 s.\n\nwhole");
});

test("a skill's turn shows what was typed, and steering shows too", () => {
  const user = (text) => ({ type: "message", message: { role: "user", content: content(text) } });
  const { text } = play([{ type: "turn_start", prompt: "/review" }, user("The skill's text"), user("Also this")]);
  expect(text).toBe("\n❯ /review\n\n❯ Also this");
});

test("each tool line names its target, and long output can be expanded", () => {
  const output = Array.from({ length: 30 }, (_, at) => `line ${at}`).join("\n");
  const { text, transcript } = play([result("Read", "a.ts", "x\ny"), result("Bash", "make", output)]);
  expect(text).toBe(
    "\n● Read a.ts  2 lines\n● Bash make\n  … 26 more lines (ctrl+o)\n  line 26\n  line 27\n  line 28\n  line 29",
  );
  expect(transcript.add(transcript.expandable.at(-1).entry, 40, true)).toContain("  line 0");
});

test("a compaction shows its sizes, and expands to its summary", () => {
  const rewrites = [{ ids: ["a", "b"], with: [{ role: "note", text: "We fixed the parser." }] }];
  const { text, view, transcript } = play(
    [{ type: "compaction", stage: "summarise", tokensBefore: 31_000, tokensAfter: 4200, rewrites }],
    80,
  );
  expect(text).toContain("31k → 4.2k tokens");
  expect(transcript.add(transcript.expandable[0].entry, 80, true)).toContain("  We fixed the parser.");
  expect(view.contextTokens).toBe(4200);
});

test("a diff numbers its lines, and takes no removed line for a header", () => {
  const { rows, added, removed } = drawDiff("--- a\n+++ a\n@@ -7,2 +7,2 @@\n same\n--- comment\n+++i\n", 40);
  expect(rows.map((row) => Bun.stripANSI(row))).toEqual(["     7   same", "     8 - -- comment", "     8 + ++i"]);
  expect([added, removed]).toEqual([1, 1]);
});

test("a narrow status line keeps the mode and the lack of a sandbox", () => {
  const info = { model: "anthropic/a-model", mode: "manual", window: 200_000 };
  const view = { ...emptyView(), contextTokens: 50_000, costUsd: 1.5 };
  const line = (backend, width) => Bun.stripANSI(statusLine(info, view, { backend }, width));
  expect(line("bubblewrap", 80)).toBe("anthropic/a-model · manual · bubblewrap · 25% of 200k · $1.50");
  expect(line("none", 20)).toBe("manual · no sandbox");
});
