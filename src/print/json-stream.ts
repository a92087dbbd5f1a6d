import type { Event, StepEvent } from "../protocol/event.ts";
import type { JsonObject } from "../protocol/message.ts";
import type { Session } from "../runtime/session.ts";
import { initShape, messageShape } from "./json-shapes.ts";

/** Turns a session's events into the lines of `stream-json`, all but the closing result. */
export function jsonStream(
  session: Session,
  write: (line: JsonObject) => void,
  withDeltas: boolean,
): (event: Event) => void {
  const lastStep = new Map<string | null, StepEvent>();
  let introduced = false;

  function shapeOf(event: Event, parent: string | null): JsonObject | undefined {
    switch (event.type) {
      case "step":
        return void lastStep.set(parent, event);
      case "message":
        return messageShape(event.message, lastStep.get(parent));
      case "delta": {
        if (!withDeltas) return undefined;
        const delta = { type: `${event.kind}_delta`, [event.kind]: event.text };
        return { type: "stream_event", event: { type: "content_block_delta", index: 0, delta } };
      }
      case "retry":
        return {
          type: "system",
          subtype: "api_retry",
          attempt: event.attempt,
          retry_delay_ms: event.delayMs,
          error: event.reason,
        };
      case "compaction": {
        const metadata = {
          trigger: "auto",
          stage: event.stage,
          pre_tokens: event.tokensBefore,
          post_tokens: event.tokensAfter,
        };
        return { type: "system", subtype: "compact_boundary", compact_metadata: metadata };
      }
      default:
        return undefined;
    }
  }

  function relay(event: Event, parent: string | null): void {
    if (event.type === "nested") return relay(event.event, event.callId);
    if (event.type === "turn_start" && parent === null) introduced = false;
    const shape = shapeOf(event, parent);
    if (!introduced && (shape || event.type === "request" || event.type === "turn_end")) {
      introduced = true;
      write(initShape(session, session.state.setup));
    }
    if (shape) write({ ...shape, parent_tool_use_id: parent });
  }

  return (event) => relay(event, null);
}
