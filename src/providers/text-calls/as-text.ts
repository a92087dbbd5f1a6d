import { signature } from "../../protocol/define-tool.ts";
import {
  type AssistantMessage,
  callsOf,
  type Content,
  type JsonObject,
  type SentMessage,
  textOf,
  toContent,
  type ToolMessage,
} from "../../protocol/message.ts";
import type { ModelRequest, ToolSpec } from "../../protocol/model.ts";
import { flatSchema } from "../wires/flat-schema.ts";
import { historyWriter } from "../wires/history.ts";

/** It has no worked example, because small models copy one into the project, or claim its result as their own. */
const HOW_TO_REPLY = `Each reply is one JSON object. To use a tool: {"name": ..., "arguments": {...}}
Its result comes back in <tool_response>. Nothing happens unless you use a tool.
When the work is done, or to answer a question: {"answer": ...}`;

/** The tool whose last two calls were the same and gave the same result. A small model would make a third. */
function stuckOn(messages: readonly SentMessage[]): string | undefined {
  const [firstCall, firstResult, call, result] = messages.slice(-4);
  if (firstCall?.role !== "assistant" || call?.role !== "assistant" || result?.role !== "tool") return undefined;
  const isSame = writtenOut(firstCall) === writtenOut(call) && Bun.deepEquals(firstResult?.content, result.content);
  return isSame ? callsOf(call)[0]?.name : undefined;
}

/**
 * Rewrites requests for a model that has no tool support. The tools go into the system prompt, calls and results
 * into text, and a schema holds each reply to one valid call or an answer.
 */
export function textRequests(): (request: ModelRequest) => ModelRequest {
  const history = historyWriter<SentMessage>({
    user: (message) => message,
    assistant: (message) => ({ ...message, content: [{ type: "text", text: writtenOut(message) }] }),
    results: (messages) => ({ role: "user", id: messages[0]?.id ?? "", content: messages.flatMap(response) }),
  });
  return (request) => {
    const { system, tools, messages } = request;
    if (tools.length === 0) return request;
    const guide = tools.map(({ name, description, inputSchema }) =>
      `- ${signature(name, inputSchema)}: ${description}`
    );
    const stuck = stuckOn(messages);
    return {
      ...request,
      system: [system, ["Tools:", ...guide].join("\n"), HOW_TO_REPLY].filter(Boolean).join("\n\n"),
      tools: [],
      messages: alternating(history(messages)),
      replySchema: {
        anyOf: [
          ...tools.filter(({ name }) => name !== stuck).map(callSchema),
          objectOf({ answer: { type: "string" } }),
        ],
      },
    };
  };
}

function objectOf(properties: JsonObject): JsonObject {
  return { type: "object", properties, required: Object.keys(properties), additionalProperties: false };
}

function callSchema({ name, inputSchema }: ToolSpec): JsonObject {
  return objectOf({ name: { enum: [name] }, arguments: flatSchema(inputSchema) });
}

function writtenOut(message: AssistantMessage): string {
  const calls = callsOf(message).map(({ name, input }) => JSON.stringify({ name, arguments: input }));
  return calls.join("\n") || JSON.stringify({ answer: textOf(message.content, "") });
}

function response({ content }: ToolMessage): Content[] {
  const images = content.filter(({ type }) => type === "image");
  return [...toContent(`<tool_response>\n${textOf(content)}\n</tool_response>`), ...images];
}

/** Results are user turns now, and strict templates refuse two of those in a row. */
function alternating(messages: readonly SentMessage[]): SentMessage[] {
  const turns: SentMessage[] = [];
  for (const message of messages) {
    const last = turns.at(-1);
    if (last?.role !== "user" || message.role !== "user") turns.push(message);
    else turns[turns.length - 1] = { ...last, content: [...last.content, ...message.content] };
  }
  return turns;
}
