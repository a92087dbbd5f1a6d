import type * as Api from "openai/resources/chat/completions";
import { type AssistantMessage, callsOf, type Content, textOf, type ToolMessage } from "../../protocol/message.ts";
import type { Reply } from "../../protocol/model.ts";
import { ProviderError } from "../failures.ts";
import { idOf, type Target } from "../target.ts";
import { callGatherer } from "./call-fragments.ts";
import { type Draft, unseal } from "./draft.ts";
import { historyWriter, jsonItems } from "./history.ts";
import { textWriter } from "./think-tags.ts";
import { BRIDGE, dataUrl, ROLES_OUT_OF_ORDER, safeName, type Wire, wordsOf, writeBody } from "./wire.ts";

const STOPS: Record<string, Reply["stop"]> = { length: "length", content_filter: "refusal" };

/** What some servers refuse, and how they say so. */
const REFUSALS = {
  usage: /stream_options|include_usage/,
  maxTokens: /max_completion_tokens/,
  reasoning: /\breasoning(_content)?\b/,
  effort: /reasoning_effort/,
  schema: /response_format|json.schema|grammar/i,
  images: /image|vision|multi-?modal/i,
  userAfterResults: ROLES_OUT_OF_ORDER,
};

type Refused = Partial<Record<keyof typeof REFUSALS, true>>;
type ReasoningField = "reasoning_content" | "reasoning";
type Turn = Api.ChatCompletionMessageParam;

/** Chat Completions, as llama.cpp, vLLM, LM Studio and most gateways speak it. */
export function chatWire(target: Target, refused: Refused = {}): Wire<Api.ChatCompletionChunk> {
  const vision = target.vision !== false && !refused.images;
  const bridge = refused.userAfterResults ? [BRIDGE] : [];
  const history = historyWriter({
    user: ({ content }, afterResults) => jsonItems<Turn>(...afterResults ? bridge : [], userTurn(content, vision)),
    assistant: (message) => jsonItems(assistantTurn(message, refused.reasoning ? "" : idOf(target))),
    results(messages): string {
      // A tool's turn cannot hold an image.
      const images = vision ? messages.flatMap(({ content }) => content.filter(({ type }) => type === "image")) : [];
      const shown = images.length > 0 ? [...bridge, userTurn(images, true)] : [];
      return jsonItems(...messages.map((message) => resultTurn(message, vision)), ...shown);
    },
  });
  return {
    path: "/chat/completions",
    framing: "events",
    reader,
    body({ system, tools, messages, effort, replySchema: schema, maxOutputTokens = Infinity }): string {
      const fixed: Omit<Api.ChatCompletionCreateParamsStreaming, "messages"> = {
        ...target.endpoint.extraBody,
        model: target.model,
        stream: true,
        stream_options: refused.usage ? undefined : { include_usage: true },
        tools: tools.length === 0 ? undefined : tools.map(({ name, description, inputSchema }) => ({
          type: "function",
          function: { name, description, parameters: { properties: {}, ...inputSchema } },
        })),
      };
      const first = system ? [jsonItems<Turn>({ role: "system", content: system })] : [];
      const most = Math.min(maxOutputTokens, target.maxOutput ?? Infinity);
      return writeBody(fixed, "messages", [...first, ...history(messages)], {
        reasoning_effort: refused.effort ? undefined : effort,
        response_format: refused.schema
          ? undefined
          : schema && { type: "json_schema", json_schema: { name: "reply", schema } },
        [refused.maxTokens ? "max_completion_tokens" : "max_tokens"]: most === Infinity ? undefined : most,
      });
    },
    without({ message, details: { status } }): Wire | undefined {
      if (status !== 400 && status !== 422 && status !== 500) return undefined;
      const found = Object.entries(REFUSALS).find(([what, saying]) => !(what in refused) && saying.test(message));
      return found && chatWire(target, { ...refused, [found[0]]: true });
    },
  };
}

function userTurn(content: readonly Content[], vision: boolean): Turn {
  if (!vision || content.every(({ type }) => type === "text")) {
    return { role: "user", content: wordsOf(content, vision) };
  }
  const parts = content.map((block): Api.ChatCompletionContentPart =>
    block.type === "text"
      ? { type: "text", text: block.text }
      : { type: "image_url", image_url: { url: dataUrl(block) } }
  );
  return { role: "user", content: parts };
}

function resultTurn({ callId, content }: ToolMessage, vision: boolean): Turn {
  return { role: "tool", tool_call_id: callId, content: wordsOf(content, vision) || "The image follows." };
}

function assistantTurn(message: AssistantMessage, origin: string): Turn {
  const calls = callsOf(message).map(({ id, name, input }): Api.ChatCompletionMessageToolCall => ({
    id,
    type: "function",
    function: { name: safeName(name), arguments: JSON.stringify(input) },
  }));
  const thoughts = message.content.filter((block) => block.type === "thinking");
  const field = thoughts[0] && unseal<ReasoningField>(thoughts[0], origin);
  return {
    role: "assistant",
    content: textOf(message.content, ""),
    ...field && { [field]: thoughts.map(({ text }) => text).join("") },
    tool_calls: calls.length > 0 ? calls : undefined,
  };
}

function reader(draft: Draft): (chunk: Api.ChatCompletionChunk) => boolean {
  const text = textWriter(draft);
  const calls = callGatherer(draft);
  return ({ choices, usage }) => {
    const { delta, finish_reason } = choices?.[0] ?? {};
    const { reasoning_content, reasoning } = (delta ?? {}) as Partial<Record<ReasoningField, string>>;
    if (reasoning_content || reasoning) {
      draft.write("thinking", reasoning_content || reasoning);
      draft.mark("thinking", (reasoning_content ? "reasoning_content" : "reasoning") satisfies ReasoningField);
    }
    text.write(delta?.content ?? delta?.refusal);
    delta?.tool_calls?.forEach(calls.add);
    if (usage) {
      const cacheRead = usage.prompt_tokens_details?.cached_tokens ?? 0;
      const input = (usage.prompt_tokens ?? 0) - cacheRead;
      draft.usage = { input, output: usage.completion_tokens ?? 0, cacheRead, cacheWrite: 0 };
    }
    if (finish_reason) {
      if (/^(error|abort)/.test(finish_reason)) {
        throw new ProviderError("The server gave up its reply.", { retries: 2 });
      }
      text.end();
      calls.end();
      draft.stop = STOPS[finish_reason] ?? "end";
    }
    return Boolean(draft.stop && usage && !finish_reason);
  };
}
