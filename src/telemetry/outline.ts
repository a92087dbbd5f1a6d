import type { LoggedEvent } from "../protocol/event.ts";
import type { JsonObject } from "../protocol/message.ts";

/** An event's shape and figures, without prompts, replies, paths or commands. Only what is named here gets out. */
export function outline(event: LoggedEvent): JsonObject {
  const { type, seq, at, host, tenant } = event;
  return { type, seq, at, host, tenant, ...figuresOf(event) };
}

function figuresOf(event: LoggedEvent): JsonObject {
  switch (event.type) {
    case "setup":
      return { model: event.model, window: event.window };
    case "turn_start":
      return { turn: event.turn };
    case "turn_end":
      return { turn: event.turn, halt: event.halt && { reason: event.halt.reason } };
    case "step": {
      const { purpose, model, stop, usage, costUsd, ms, firstTokenMs, via } = event;
      return { purpose, model, stop, usage, costUsd, ms, firstTokenMs, via };
    }
    case "message": {
      const { message } = event;
      if (message.role !== "tool") return { role: message.role };
      return { role: "tool", tool: message.name, callId: message.callId, isError: message.isError };
    }
    case "decision":
      return { tool: event.tool, callId: event.callId, allowed: event.allowed, by: event.by };
    case "question":
      return { id: event.id, kind: event.question.kind };
    case "answer":
      return { id: event.id, allow: event.answer?.allow };
    case "subagent":
      return { callId: event.callId, agent: event.agent, child: event.session };
    case "compaction":
      return { stage: event.stage, tokensBefore: event.tokensBefore, tokensAfter: event.tokensAfter };
    case "verification":
      return { status: event.status };
    default:
      return {};
  }
}
