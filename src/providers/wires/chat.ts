import type * as Api from "openai/resources/chat/completions";
import { type AssistantMessage, type Content, textOf, type ToolMessage } from "../../protocol/message.ts";
import type { Reply } from "../../protocol/model.ts";
import { ProviderError } from "../failures.ts";
import { idOf, type Target } from "../target.ts";
import { callGatherer, type Fragment } from "./call-fragments.ts";
import { type Draft, unseal } from "./draft.ts";
import { historyWriter, jsonItems } from "./history.ts";
import { textWriter } from "./think-tags.ts";
import { BRIDGE, dataUrl, ROLES_OUT_OF_ORDER, safeName, type Wire, wordsOf, writeBody } from "./wire.ts";

const STOPS: Record<string, Reply["stop"]> = { length: "length", content_filter: "refusal" };

/** What some servers refuse, and how they say so. */
const REFUSALS = {
  usage: /stream_options|include_usage/,
  maxTokens: /max_completion_tokens/,
  limit: /max_(completion_)?tokens/,
  /** DeepSeek and Kimi want reasoning with every call, and Gemini a signature, also with another model's. */
  noReasoning: /missing.*reasoning_content|reasoning_content.*(missing|must be passed)/i,
  noSignature: /missing a thought_signature/,
  reasoning: /\breasoning(_content)?\b(?!.effort)/,
  /** Mistral's service and chat templates. */
  longIds: /call id.*length (of )?9/i,
  schema: /response_format|json.schema|grammar/i,
  userAfterResults: ROLES_OUT_OF_ORDER,
};

/** What Gemini takes for a call that it did not sign. */
const UNSIGNED = { google: { thought_signature: "skip_thought_signature_validator" } };

type Refused = Partial<Record<keyof typeof REFUSALS, true>>;
type ReasoningField = "reasoning_content" | "reasoning";
/** A thinking block holds the text of one of those fields, or stands for the data that came with the next call. */
type Seal = ReasoningField | Pick<Fragment, "extra_content">;
/** Mistral's reasoning models stream these in place of a string. */
type Part = { text?: string; thinking?: Part[] };
type Turn = Api.ChatCompletionMessageParam;

/** Chat Completions, as llama.cpp, vLLM, LM Studio and most gateways speak it. */
export function chatWire(target: Target, refused: Refused = {}): Wire<Api.ChatCompletionChunk> {
  const vision = target.vision !== false;
  const bridge = refused.userAfterResults ? [BRIDGE] : [];
  const history = historyWriter({
    user: ({ content }, afterResults) => jsonItems<Turn>(...afterResults ? bridge : [], userTurn(content, vision)),
    assistant: (message) => jsonItems(assistantTurn(message, idOf(target), refused)),
    results(messages): string {
      // A tool's turn cannot hold an image.
      const images = vision ? messages.flatMap(({ content }) => content.filter(({ type }) => type === "image")) : [];
      const shown = images.length > 0 ? [...bridge, userTurn(images, true)] : [];
      return jsonItems(...messages.map((message) => resultTurn(message, vision, refused)), ...shown);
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
        reasoning_effort: effort,
        response_format: refused.schema
          ? undefined
          : schema && { type: "json_schema", json_schema: { name: "reply", schema } },
        [refused.maxTokens ? "max_completion_tokens" : "max_tokens"]: most === Infinity || refused.limit
          ? undefined
          : most,
      });
    },
    async without({ message, details: { status } }): Promise<Wire | undefined> {
      // OpenAI's newer models take tools only there, and say so.
      if (/(use|only supported in) \/?v1\/responses/i.test(message)) {
        return (await import("./responses.ts")).responsesWire(target);
      }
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

function idAsSent(id: string, { longIds }: Refused): string {
  return longIds ? Bun.hash(id).toString(36).padStart(9, "0").slice(-9) : id;
}

function resultTurn({ callId, content }: ToolMessage, vision: boolean, refused: Refused): Turn {
  const words = wordsOf(content, vision) || "The image follows.";
  return { role: "tool", tool_call_id: idAsSent(callId, refused), content: words };
}

function assistantTurn({ content }: AssistantMessage, origin: string, refused: Refused): Turn {
  const reasoning: Partial<Record<ReasoningField, string>> = {};
  const calls: Api.ChatCompletionMessageToolCall[] = [];
  let attached: object | undefined = refused.noSignature && { extra_content: UNSIGNED };
  for (const block of content) {
    if (block.type === "thinking") {
      const seal = unseal<Seal>(block, origin);
      if (typeof seal === "object") attached = seal;
      else if (seal && !refused.reasoning) reasoning[seal] = (reasoning[seal] ?? "") + block.text;
    } else if (block.type === "call") {
      const call = { name: safeName(block.name), arguments: JSON.stringify(block.input) };
      calls.push({ id: idAsSent(block.id, refused), type: "function", function: call, ...attached });
      attached = undefined;
    }
  }
  return {
    role: "assistant",
    content: textOf(content, ""),
    ...refused.noReasoning && { reasoning_content: " " },
    ...reasoning,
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
    const content = (delta?.content || delta?.refusal) as string | Part[] | undefined;
    if (!Array.isArray(content)) text.write(content);
    else {
      for (const part of content) {
        part.thinking?.forEach((thought) => draft.write("thinking", thought.text));
        text.write(part.text);
      }
    }
    delta?.tool_calls?.forEach(calls.add);
    if (usage) {
      const cacheRead = usage.prompt_tokens_details?.cached_tokens ?? 0;
      const cacheWrite = usage.prompt_tokens_details?.cache_write_tokens ?? 0;
      const input = Math.max(0, (usage.prompt_tokens ?? 0) - cacheRead - cacheWrite);
      draft.usage = { input, output: usage.completion_tokens ?? 0, cacheRead, cacheWrite };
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
