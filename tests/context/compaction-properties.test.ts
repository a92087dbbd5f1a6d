import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { repairHistory } from "../../src/loop/repair-history.ts";
import { callsOf } from "../../src/protocol/message.ts";
import { advanceState, emptyState } from "../../src/protocol/state.ts";
import { makePlace } from "../support/place.ts";
import { openScripted } from "../support/scripted-model.ts";
import { strictModel, textIn, withOnlyEmit } from "./strict-model.ts";

const piece = fc.constantFrom("plain words here\n", "漢字のテキスト", "😀", "x", '{"a":"b"},');
/** Sizes are parts of the window, so that every window is filled. */
const size = fc.oneof(
  { weight: 12, arbitrary: fc.integer({ min: 0, max: 12 }) },
  { weight: 1, arbitrary: fc.integer({ min: 12, max: 150 }) },
).map((percent) => percent / 100);
const callShape = fc.record({
  piece,
  size,
  fails: fc.boolean(),
  image: fc.constantFrom(false, false, false, false, false, true),
  title: fc.constantFrom("a", "b", "c"),
  pin: fc.constantFrom(...Array(8).fill(undefined), "skill:one", "todos"),
});
const stepShape = fc.record({
  piece,
  says: size.map((part) => part / 4),
  thinks: fc.boolean(),
  calls: fc.array(callShape, { minLength: 1, maxLength: 4 }),
});
const turnShape = fc.record({ piece, size, steps: fc.array(stepShape, { maxLength: 10 }) });
const scenario = fc.record({
  window: fc.constantFrom(4096, 4096, 6000, 8192, 8192, 16_000, 32_768, 200_000),
  density: fc.constantFrom(0.8, 1, 1.3),
  memory: size,
  summary: fc.constantFrom({ text: "SUMMARY" }, { text: "long ".repeat(9000) }, {}, { text: "cut", stop: "length" }),
  turns: fc.array(turnShape, { minLength: 1, maxLength: 5 }),
});

const timesFor = (text, tokens) => Math.ceil(tokens * (/^\p{ASCII}/u.test(text) ? 4 : 1) / text.length);

function expectWellFormed(messages) {
  expect(messages[0].role).toBe("user");
  expect(JSON.stringify(messages)).not.toMatch(/\\ud[89a-f]|Interrupted before a result/);
  const calls = messages.flatMap((message) => message.role === "assistant" ? callsOf(message) : []);
  const results = messages.filter(({ role }) => role === "tool");
  expect(results.map(({ callId }) => callId)).toEqual(calls.map(({ id }) => id));
}

test("whatever happens, each request fits, is well-formed, holds the task and follows from the log", async () => {
  const place = makePlace({}, { git: false });
  const stages = new Set();
  await fc.assert(
    fc.asyncProperty(scenario, async ({ window, density, memory, summary, turns }) => {
      const fill = (text, part) => text.repeat(timesFor(text, part * window));
      place.write("CLAUDE.md", `STANDING-RULE\n${fill("a rule\n", memory)}`);
      const replayed = emptyState();
      const checks = [];
      let waiting = [];
      let task = "";
      let wasCompacted = false;

      const model = strictModel({
        window,
        density,
        summary: () => summary,
        step(request, number) {
          const [history, wanted, isFresh] = [[...replayed.messages], task, wasCompacted || number === 0];
          wasCompacted = false;
          checks.push(() => {
            const text = textIn(request);
            expect([text.includes(wanted), text.includes("STANDING-RULE")]).toEqual([true, true]);
            expectWellFormed(request.messages);
            // Repair would hide a result that has lost its call.
            expectWellFormed([{ role: "user" }, ...history]);
            expect(JSON.stringify(repairHistory(history)) === JSON.stringify(request.messages)).toBe(true);
            expect(isFresh || text.startsWith(textIn(model.steps[number - 1]))).toBe(true);
          });
          const next = waiting.shift();
          return next && {
            text: fill(next.piece, next.says),
            thinking: next.thinks ? "Let me think." : undefined,
            calls: next.calls.map(({ size, ...input }) => (
              { name: "Emit", input: { ...input, times: timesFor(input.piece, size * window), number } }
            )),
          };
        },
      });
      function onEvent(event) {
        if (event.seq) advanceState(replayed, JSON.parse(JSON.stringify(event)));
        if (event.type !== "compaction") return;
        stages.add(event.stage);
        wasCompacted ||= event.stage !== "budget";
        checks.push(() => expect(event.tokensAfter).toBeLessThan(event.tokensBefore));
      }

      const { session } = await openScripted({ place, ...withOnlyEmit(model), onEvent });
      for (const [number, turn] of turns.entries()) {
        task = `TASK-${number}.`;
        waiting = [...turn.steps];
        const content = [task, fill(turn.piece, turn.size)].map((text) => ({ type: "text", text }));
        expect(await session.prompt(content)).toEqual({ answer: "DONE" });
      }
      await session.close();
      checks.forEach((check) => check());
      // Only an estimate that is too low may be refused, and then once for each surprise.
      expect(model.refusals).toBeLessThanOrEqual(density > 1 ? 2 : 0);
    }),
    { numRuns: Number(process.env.PROPERTY_RUNS ?? 60), endOnFailure: true },
  );
  expect([...stages].sort()).toEqual(["budget", "collapse", "microcompact", "snip", "summarise"]);
}, 600_000);
