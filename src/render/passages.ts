import { plural } from "../platform/text.ts";
import type { LoggedEvent } from "../protocol/event.ts";
import type { Call, Content, ToolMessage } from "../protocol/message.ts";
import { renderPrompt, renderRemark, renderThinking, renderToolCard } from "./cards.ts";
import { renderMarkdown } from "./markdown.ts";

/** A session as a person reads it: whole, whatever was compacted, and without the harness's notes to the model. */
export type Passage =
  | { kind: "prompt"; content: Content[] }
  | { kind: "text" | "thinking"; text: string }
  | { kind: "tool"; call: Call; result?: ToolMessage }
  | { kind: "remark"; text: string; isProblem?: boolean };

export type ToolPassage = Extract<Passage, { kind: "tool" }>;

/** The passages that an event adds. `calls` holds those of earlier calls by id, and a result is put into its call's. */
export function passagesOf(event: LoggedEvent, calls: Map<string, ToolPassage>): Passage[] {
  const remark = remarkOn(event);
  if (remark) return [{ kind: "remark", ...remark }];
  if (event.type !== "message") return [];
  const { message } = event;
  if (message.role === "user") return [{ kind: "prompt", content: message.content }];
  if (message.role === "tool") Object.assign(calls.get(message.callId) ?? {}, { result: message });
  return (message.role === "assistant" ? message.content : []).flatMap((block): Passage[] => {
    if (block.type !== "call") return block.text.trim() ? [{ kind: block.type, text: block.text }] : [];
    const passage: ToolPassage = { kind: "tool", call: block };
    calls.set(block.id, passage);
    return [passage];
  });
}

export function renderPassage(passage: Passage): string {
  switch (passage.kind) {
    case "prompt":
      return renderPrompt(passage.content);
    case "text":
      return renderMarkdown(passage.text);
    case "thinking":
      return renderThinking(passage.text);
    case "remark":
      return renderRemark(passage.text, passage.isProblem);
    case "tool":
      return renderToolCard(passage.call, passage.result);
  }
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
