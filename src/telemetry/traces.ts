/** Turns as traces, in OTLP's JSON encoding and with OpenTelemetry's conventions for generative AI. */
import { VERSION } from "../platform/version.ts";
import type { StampedEvent } from "../protocol/event.ts";
import { type JsonObject, textOf } from "../protocol/message.ts";
import { promptTokens } from "../protocol/model.ts";

type Attributes = Record<string, string | number | boolean | undefined>;

const KIND = { internal: 1, client: 3 };
const STATUS_ERROR = 2;

interface Span {
  name: string;
  kind: keyof typeof KIND;
  start: number;
  attributes: Attributes;
  /** The class of error, if it failed. */
  error?: string;
}

/** Hears a session's events, and gives a span for each turn, model call and tool call as it ends. */
export function tracer(
  session: string,
  withContent: boolean,
  onSpan: (span: JsonObject) => void,
): (event: StampedEvent) => void {
  let turn = { traceId: "", spanId: "", start: 0, prompt: "" };
  const calls = new Map<string, { start: number; input: JsonObject }>();

  function end(event: StampedEvent, { name, kind, start, attributes, error }: Span, isTurn: boolean = false): void {
    const origin = { "sharpclaw.host.id": event.host, "sharpclaw.tenant.id": event.tenant };
    onSpan({
      traceId: turn.traceId || randomHex(16),
      ...isTurn ? { spanId: turn.spanId } : { spanId: randomHex(8), parentSpanId: turn.spanId },
      name,
      kind: KIND[kind],
      startTimeUnixNano: `${start}000000`,
      endTimeUnixNano: `${event.at}000000`,
      attributes: encode({ "gen_ai.conversation.id": session, ...origin, ...attributes, "error.type": error }),
      status: error ? { code: STATUS_ERROR } : {},
    });
  }

  const content = (attributes: Attributes): Attributes => withContent ? attributes : {};
  const said = (role: string, text: string): string =>
    JSON.stringify([{ role, parts: [{ type: "text", content: text }] }]);

  return (event) => {
    if (event.type === "turn_start") {
      turn = { traceId: randomHex(16), spanId: randomHex(8), start: event.at, prompt: event.prompt };
    } else if (event.type === "tool_start") {
      calls.set(event.callId, { start: event.at, input: event.input });
    } else if (event.type === "step") {
      const [provider, ...id] = event.model.split("/");
      const attributes = {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": provider,
        "gen_ai.request.model": id.join("/"),
        "gen_ai.usage.input_tokens": promptTokens(event.usage),
        "gen_ai.usage.output_tokens": event.usage.output,
        "gen_ai.usage.cache_read.input_tokens": event.usage.cacheRead,
        "gen_ai.usage.cache_creation.input_tokens": event.usage.cacheWrite,
        "sharpclaw.purpose": event.purpose,
        "sharpclaw.cost_usd": event.costUsd,
        "sharpclaw.first_token_ms": event.firstTokenMs,
      };
      end(event, { name: `chat ${id.join("/")}`, kind: "client", start: event.at - event.ms, attributes });
    } else if (event.type === "message" && event.message.role === "tool") {
      const { callId, name, isError, content: result } = event.message;
      const { start = event.at, input } = calls.get(callId) ?? {};
      calls.delete(callId);
      const attributes = {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": name,
        "gen_ai.tool.call.id": callId,
        ...content({ "gen_ai.tool.call.arguments": JSON.stringify(input), "gen_ai.tool.call.result": textOf(result) }),
      };
      const error = isError ? "tool_error" : undefined;
      end(event, { name: `execute_tool ${name}`, kind: "internal", start, attributes, error });
    } else if (event.type === "turn_end") {
      const attributes = {
        "gen_ai.operation.name": "invoke_agent",
        "gen_ai.agent.name": "sharpclaw",
        ...content({
          "gen_ai.input.messages": said("user", turn.prompt),
          "gen_ai.output.messages": said("assistant", event.answer),
        }),
      };
      const error = event.halt?.reason;
      end(event, { name: "invoke_agent sharpclaw", kind: "internal", start: turn.start, attributes, error }, true);
    }
  };
}

export function traceRequest(spans: JsonObject[]): JsonObject {
  const resource = { attributes: encode({ "service.name": "sharpclaw", "service.version": VERSION }) };
  return { resourceSpans: [{ resource, scopeSpans: [{ scope: { name: "sharpclaw", version: VERSION }, spans }] }] };
}

function encode(attributes: Attributes): JsonObject[] {
  return Object.entries(attributes).filter(([, value]) => value !== undefined).map(([key, value]) => {
    if (typeof value !== "number") {
      return { key, value: { [typeof value === "string" ? "stringValue" : "boolValue"]: value } };
    }
    return { key, value: Number.isInteger(value) ? { intValue: String(value) } : { doubleValue: value } };
  });
}

function randomHex(bytes: number): string {
  return Buffer.from(crypto.getRandomValues(new Uint8Array(bytes))).toString("hex");
}
