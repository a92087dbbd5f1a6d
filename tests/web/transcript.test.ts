import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { userMessage } from "../../src/protocol/message.ts";
import { transcriptOf } from "../../src/store/transcript.ts";
import { Transcript, typedIn } from "../../src/web/page/state/transcript.ts";

function fold(events) {
  const log = events.map((event, at) => ({ ...event, seq: at + 1, at }));
  const transcript = new Transcript();
  for (const event of log) transcript.add(event);
  return { log, transcript };
}

const turnOf = (turn, prompt, sent = prompt) => [
  { type: "turn_start", turn, prompt },
  { type: "message", message: userMessage(sent) },
  { type: "message", message: { role: "assistant", content: [{ type: "call", id: "same", name: "Read", input: {} }] } },
  { type: "message", message: { role: "tool", callId: "same", name: "Read", title: `${turn}`, content: [] } },
  { type: "turn_end", turn, answer: "" },
];

test("the page shows what the export does, after any rewinds", () =>
  fc.assert(fc.asyncProperty(fc.array(fc.option(fc.nat(), { freq: 2 })), async (rewinds) => {
    let turns = 0;
    const { log, transcript } = fold(
      rewinds.flatMap((to) =>
        to === null || turns === 0
          ? turnOf(++turns, `Prompt ${turns}`)
          : [{ type: "rewind", turn: to % turns + 1, messages: [] }]
      ),
    );
    expect(transcript.rows).toEqual(await Array.fromAsync(transcriptOf(() => log)));
  })));

test("a prompt shows whole, and a skill as it was typed", () => {
  const { transcript } = fold([
    ...turnOf(1, "The start", "The start and the rest"),
    ...turnOf(2, "/review", "Its text"),
  ]);
  expect(transcript.turns.map(typedIn)).toEqual(["The start and the rest", "/review"]);
});
