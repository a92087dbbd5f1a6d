import { plural } from "../platform/text.ts";
import type { LoggedEvent } from "../protocol/event.ts";
import type { Call, Content, ToolMessage } from "../protocol/message.ts";
import { standingTurns } from "./turns.ts";

/** A session as a person reads it: whole, whatever was compacted, and without the harness's notes to the model. */
export type Passage =
  | { kind: "prompt"; content: Content[] }
  | { kind: "text" | "thinking"; text: string }
  | { kind: "tool"; call: Call; result?: ToolMessage }
  | { kind: "remark"; text: string; isProblem?: boolean };

/** Turns that a rewind dropped are left out. */
export async function transcriptOf(events: readonly LoggedEvent[]): Promise<Passage[]> {
  const standing = new Set((await standingTurns(events)).map(({ turn }) => turn));
  const calls = new Map<string, Extract<Passage, { kind: "tool" }>>();
  const passages: Passage[] = [];
  let isDropped = false;
  for (const event of events) {
    if (event.type === "turn_start") isDropped = !standing.has(event.turn);
    if (isDropped) continue;
    const remark = remarkOn(event);
    if (remark) passages.push({ kind: "remark", ...remark });
    if (event.type !== "message") continue;
    const { message } = event;
    if (message.role === "user") passages.push({ kind: "prompt", content: message.content });
    if (message.role === "tool") Object.assign(calls.get(message.callId) ?? {}, { result: message });
    for (const block of message.role === "assistant" ? message.content : []) {
      if (block.type === "call") {
        const passage = { kind: "tool", call: block } as const;
        calls.set(block.id, passage);
        passages.push(passage);
      } else if (block.text.trim()) passages.push({ kind: block.type, text: block.text });
    }
  }
  return passages;
}

function remarkOn(event: LoggedEvent): { text: string; isProblem?: boolean } | undefined {
  switch (event.type) {
    case "turn_end":
      return event.halt && { text: String(event.halt.message), isProblem: event.halt.reason !== "cancelled" };
    case "verification":
      return { text: `Check ${event.status}: ${event.command}`, isProblem: event.status === "failed" };
    case "changes":
      return event.count > 0 ? { text: `Changed ${plural(event.count, "file")}.` } : undefined;
    case "undo":
    case "redo":
      return { text: `${event.type === "undo" ? "Undid" : "Redid"} turn ${event.turns.join(", ")}.` };
    default:
      return undefined;
  }
}
