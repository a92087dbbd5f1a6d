import type * as Api from "@anthropic-ai/sdk/resources/messages";
import type { AssistantMessage, Content, ReplyBlock, ToolMessage } from "../../protocol/message.ts";
import type { Effort, ModelRequest, Reply } from "../../protocol/model.ts";
import { isVendor } from "../endpoints.ts";
import { ProviderError } from "../failures.ts";
import { idOf, type Target } from "../target.ts";
import { type Draft, unseal } from "./draft.ts";
import { historyWriter, jsonItems } from "./history.ts";
import { safeName, type Wire, withIdsOf, writeBody } from "./wire.ts";

const DEFAULT_MAX_OUTPUT = 32_000;
const MAX_SEARCHES = 5;
const CACHED = { type: "ephemeral" } as const;
const THINKING_BUDGETS: Record<Effort, number> = { low: 1024, medium: 4096, high: 16_000, xhigh: 24_000, max: 31_000 };

const STOPS: Partial<Record<Api.StopReason, Reply["stop"]>> = {
  max_tokens: "length",
  model_context_window_exceeded: "length",
  pause_turn: "pause",
  refusal: "refusal",
};

/** What a thinking block carries besides its text. */
type Seal = { signature: string } | { redacted: string };

interface Refused {
  /** The ids of replies whose thinking is bound to a history that has changed since. */
  thinking?: ReadonlySet<string>;
  /** Some gateways take cache marks only on blocks. */
  caching?: boolean;
}

export function anthropicWire(target: Target, refused: Refused = {}): Wire<Api.RawMessageStreamEvent> {
  const history = historyWriter({
    user: ({ content }) => jsonItems<Api.MessageParam>({ role: "user", content: content.map(contentBlock) }),
    assistant: (message) => jsonItems(assistantTurn(message, refused.thinking?.has(message.id) ? "" : idOf(target))),
    results: (messages) => jsonItems<Api.MessageParam>({ role: "user", content: messages.map(resultBlock) }),
  });
  return {
    path: "/v1/messages",
    framing: "events",
    canSearchWeb: true,
    reader,
    body(request): string {
      // Writing to the cache costs a quarter more, and nothing extends a summary's or a classifier's request.
      const isExtended = request.purpose !== "summary" && request.purpose !== "classify";
      const fixed: Omit<Api.MessageCreateParamsStreaming, "messages" | "max_tokens"> = {
        ...target.endpoint.extraBody,
        model: target.model,
        stream: true,
        cache_control: isExtended && !refused.caching ? CACHED : undefined,
        tools: toolsOf(target, request),
        system: request.system.trim() ? [{ type: "text", text: request.system, cache_control: CACHED }] : undefined,
      };
      return writeBody(fixed, "messages", history(request.messages), limits(target, request));
    },
    without({ message, details }, request): Wire | undefined {
      if (/different conversation|signature|thinking`? block/i.test(message)) {
        return anthropicWire(target, { ...refused, thinking: withIdsOf(request, refused.thinking) });
      }
      if (!details.retries && /thinking/i.test(message)) {
        return anthropicWire({ ...target, thinking: undefined }, refused);
      }
      if (!refused.caching && /cache_control/.test(message)) {
        return anthropicWire(target, { ...refused, caching: true });
      }
      const maxOutput = Number(/max_tokens: \d+ > (\d+)/.exec(message)?.[1]);
      return maxOutput ? anthropicWire({ ...target, maxOutput }, refused) : undefined;
    },
  };
}

function toolsOf(target: Target, { tools, webSearch }: ModelRequest): Api.ToolUnion[] | undefined {
  const all: Api.ToolUnion[] = tools.map(({ name, description, inputSchema }) => ({
    name,
    description,
    input_schema: { ...inputSchema, type: "object" },
    // Otherwise a long call is held back until it is whole, which looks like a stall.
    eager_input_streaming: isVendor(target.endpoint) || undefined,
  }));
  if (webSearch) {
    const { allowedDomains, blockedDomains } = webSearch;
    // The API takes one list or the other.
    const domains = allowedDomains?.length
      ? { allowed_domains: allowedDomains }
      : { blocked_domains: blockedDomains?.length ? blockedDomains : undefined };
    all.push({ type: "web_search_20250305", name: "web_search", max_uses: MAX_SEARCHES, ...domains });
  }
  return all.length > 0 ? all : undefined;
}

function limits(target: Target, request: ModelRequest): Partial<Api.MessageCreateParams> {
  const { effort, maxOutputTokens = Infinity } = request;
  const max_tokens = Math.min(maxOutputTokens, target.maxOutput ?? DEFAULT_MAX_OUTPUT);
  if (target.thinking === "budget") {
    const budget_tokens = effort ? THINKING_BUDGETS[effort] : Infinity;
    return { max_tokens, thinking: budget_tokens < max_tokens ? { type: "enabled", budget_tokens } : undefined };
  }
  return {
    max_tokens,
    thinking: target.thinking && { type: "adaptive", display: "summarized" },
    output_config: effort && { effort },
  };
}

function contentBlock(block: Content): Api.TextBlockParam | Api.ImageBlockParam {
  if (block.type === "text") return { type: "text", text: block.text };
  const media_type = block.mediaType as Api.Base64ImageSource["media_type"];
  return { type: "image", source: { type: "base64", media_type, data: block.data } };
}

function resultBlock({ callId, content, isError }: ToolMessage): Api.ToolResultBlockParam {
  return {
    type: "tool_result",
    tool_use_id: callId,
    content: content.map(contentBlock),
    is_error: isError || undefined,
  };
}

function assistantTurn({ content }: AssistantMessage, origin: string): Api.MessageParam {
  return { role: "assistant", content: content.flatMap((block) => replyBlock(block, origin) ?? []) };
}

function replyBlock(block: ReplyBlock, origin: string): Api.ContentBlockParam | undefined {
  switch (block.type) {
    case "text":
      return contentBlock(block);
    case "call":
      return { type: "tool_use", id: block.id, name: safeName(block.name), input: block.input };
    case "thinking": {
      const seal = unseal<Seal>(block, origin);
      if (!seal) return undefined;
      if ("redacted" in seal) return { type: "redacted_thinking", data: seal.redacted };
      return { type: "thinking", thinking: block.text, signature: seal.signature };
    }
  }
}

function reader(draft: Draft): (event: Api.RawMessageStreamEvent) => boolean | void {
  let block: Api.RawContentBlockStartEvent["content_block"] | undefined;
  /** A call's arguments, or a thinking block's signature. */
  let hidden = "";
  let reason: Api.StopReason | null = null;

  function count(usage: Partial<Api.MessageDeltaUsage> = {}): void {
    draft.searches = usage.server_tool_use?.web_search_requests ?? draft.searches;
    draft.usage = {
      input: usage.input_tokens ?? draft.usage.input,
      output: usage.output_tokens ?? draft.usage.output,
      cacheRead: usage.cache_read_input_tokens ?? draft.usage.cacheRead,
      cacheWrite: usage.cache_creation_input_tokens ?? draft.usage.cacheWrite,
    };
  }

  function endBlock(): void {
    if (block?.type === "tool_use") draft.call(block.id, block.name, hidden || block.input);
    else if (block?.type === "thinking") draft.seal("thinking", { signature: hidden || block.signature });
    else if (block?.type === "redacted_thinking") draft.seal("thinking", { redacted: block.data });
    else if (block?.type === "web_search_tool_result" && Array.isArray(block.content)) {
      for (const { url, title } of block.content) draft.sources.set(url, title);
    } else draft.seal("text");
    block = undefined;
    hidden = "";
  }

  return (event) => {
    switch (event.type) {
      case "content_block_delta": {
        const { delta } = event;
        if (delta.type === "text_delta") draft.write("text", delta.text);
        else if (delta.type === "thinking_delta") draft.write("thinking", delta.thinking);
        else if (delta.type === "input_json_delta") hidden += delta.partial_json;
        else if (delta.type === "signature_delta") hidden += delta.signature;
        return;
      }
      case "content_block_start":
        block = event.content_block;
        return draft.write("text", block.type === "text" ? block.text : "");
      case "content_block_stop":
        return endBlock();
      case "message_start":
        return count(event.message.usage);
      case "message_delta":
        reason = event.delta.stop_reason;
        return count(event.usage);
      case "message_stop":
        if (reason === "schema_enforcement_failed") {
          throw new ProviderError("The model wrote a call that does not fit its tool.", { retries: 2 });
        }
        endBlock();
        draft.stop = (reason && STOPS[reason]) ?? "end";
        return true;
    }
  };
}
