import type { LoggedEvent } from "../protocol/event.ts";
import { type Passage, passagesOf, type ToolPassage } from "../render/passages.ts";
import { standingTurns } from "./turns.ts";

/** Turns that a rewind dropped are left out. */
export async function transcriptOf(events: readonly LoggedEvent[]): Promise<Passage[]> {
  const standing = new Set((await standingTurns(events)).map(({ turn }) => turn));
  const calls = new Map<string, ToolPassage>();
  let isDropped = false;
  return events.flatMap((event) => {
    if (event.type === "turn_start") isDropped = !standing.has(event.turn);
    return isDropped ? [] : passagesOf(event, calls);
  });
}
