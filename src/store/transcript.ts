import type { LoggedEvent } from "../protocol/event.ts";
import { type Passage, passagesOf, type ToolPassage } from "../render/passages.ts";
import { standingTurns } from "./turns.ts";

/** Turns that a rewind dropped are left out. The log is read twice, so that only one step is ever in memory. */
export async function* transcriptOf(events: () => AsyncIterable<LoggedEvent>): AsyncGenerator<Passage> {
  const standing = new Set((await standingTurns(events())).map(({ turn }) => turn));
  const calls = new Map<string, ToolPassage>();
  const step: Passage[] = [];
  let isDropped = false;
  for await (const event of events()) {
    if (event.type === "turn_start") isDropped = !standing.has(event.turn);
    if (isDropped) continue;
    if (event.type === "message" && event.message.role === "assistant") {
      yield* step.splice(0);
      calls.clear();
    }
    step.push(...passagesOf(event, calls));
  }
  yield* step;
}
