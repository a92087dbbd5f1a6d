import { signature } from "../../protocol/define-tool.ts";
import {
  type Content,
  type ReplyBlock,
  type SentMessage,
  toContent,
  type ToolMessage,
} from "../../protocol/message.ts";
import type { ModelRequest, ToolSpec } from "../../protocol/model.ts";
import { historyWriter } from "../wires/history.ts";

const HOW_TO_CALL = `To use a tool, write this and stop. Its result comes back in <tool_response>.
<tool_call>{"name": "TOOL", "arguments": {"KEY": "VALUE"}}</tool_call>
When the work is done, answer with no tool call.`;

/** Rewrites requests for a model that has no tool support: tools go into the system prompt, calls and results into text. */
export function textRequests(): (request: ModelRequest) => ModelRequest {
  const history = historyWriter<SentMessage>({
    user: (message) => message,
    assistant: (message) => ({ ...message, content: message.content.map(writtenOut) }),
    results: (messages) => ({ role: "user", id: messages[0]?.id ?? "", content: messages.flatMap(response) }),
  });
  return (request) => ({
    ...request,
    system: [request.system, ...toolGuide(request.tools)].filter(Boolean).join("\n\n"),
    tools: [],
    messages: alternating(history(request.messages)),
  });
}

function toolGuide(tools: readonly ToolSpec[]): string[] {
  const lines = tools.map(({ name, description, inputSchema }) => `- ${signature(name, inputSchema)}: ${description}`);
  return lines.length > 0 ? [["Tools:", ...lines].join("\n"), HOW_TO_CALL] : [];
}

function writtenOut(block: ReplyBlock, index: number): ReplyBlock {
  if (block.type !== "call") return block;
  const json = JSON.stringify({ name: block.name, arguments: block.input });
  return { type: "text", text: `${index > 0 ? "\n" : ""}<tool_call>${json}</tool_call>` };
}

function response({ content }: ToolMessage): Content[] {
  const words = content.flatMap((block) => block.type === "text" ? [block.text] : []).join("\n");
  return [
    ...toContent(`<tool_response>\n${words}\n</tool_response>`),
    ...content.filter(({ type }) => type === "image"),
  ];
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
