import type * as Api from "openai/resources/responses/responses";
import { type Content, type ReplyBlock, textOf, type ToolMessage } from "../../protocol/message.ts";
import type { ModelRequest, ToolSpec } from "../../protocol/model.ts";
import { isVendor } from "../endpoints.ts";
import { refusal } from "../failures.ts";
import { knownModel } from "../known-models.ts";
import { idOf, type Target } from "../target.ts";
import { type Draft, unseal } from "./draft.ts";
import { historyWriter, jsonItems } from "./history.ts";
import { dataUrl, safeName, type Wire, withIdsOf, writeBody } from "./wire.ts";

/** The least that `max_output_tokens` may be. */
const MIN_OUTPUT = 16;

interface Refused {
  /** Summaries need a verified organisation. */
  summary?: boolean;
  /** A model that does not reason has nothing to encrypt. */
  encryption?: boolean;
  limit?: boolean;
  /** The ids of replies whose reasoning the server can no longer read. */
  reasoning?: ReadonlySet<string>;
}

/** OpenAI's Responses format. Nothing is stored at the server, so reasoning travels encrypted in the history. */
export function responsesWire(target: Target, refused: Refused = {}): Wire<Api.ResponseStreamEvent> {
  const known = knownModel(target.model);
  const mayReason = !refused.encryption && (target.thinking || !known);
  let hasAnswered = false;
  const history = historyWriter({
    user: ({ content }) => jsonItems<Api.ResponseInputItem>({ role: "user", content: content.map(contentPart) }),
    assistant({ id, content }): string {
      const origin = refused.reasoning?.has(id) ? "" : idOf(target);
      return jsonItems(...content.flatMap((block) => replyItem(block, origin) ?? []));
    },
    results: (messages) => jsonItems(...messages.map(resultItem)),
  });
  return {
    path: "/responses",
    framing: "events",
    canSearchWeb: true,
    reader: (draft) => (event) => {
      hasAnswered = true;
      return read(event, draft, target);
    },
    body({ system, tools, messages, effort, webSearch, maxOutputTokens = Infinity }): string {
      const fixed: Api.ResponseCreateParamsStreaming = {
        ...target.endpoint.extraBody,
        model: target.model,
        stream: true,
        store: false,
        include: mayReason ? ["reasoning.encrypted_content"] : undefined,
        prompt_cache_key: messages[0]?.id,
        tools: [...tools.map(functionTool), ...webSearch ? [searchTool(webSearch)] : []],
        instructions: system || undefined,
      };
      const summary = target.thinking && !refused.summary ? "auto" : undefined;
      const most = Math.min(maxOutputTokens, target.maxOutput ?? Infinity);
      // Rate limits charge a request for all the output that it allows, so the model's own limit is left unsaid.
      const isLimited = !refused.limit && most < (known?.maxOutput ?? Infinity);
      return writeBody(fixed, "input", history(messages), {
        reasoning: effort || summary ? { effort, summary } : undefined,
        max_output_tokens: isLimited ? Math.max(MIN_OUTPUT, most) : undefined,
      });
    },
    async without({ message, details: { status = 0 } }, request): Promise<Wire | undefined> {
      const also = (more: Refused): Wire => responsesWire(target, { ...refused, ...more });
      if (/reasoning.summar/i.test(message)) return also({ summary: true });
      if (/encrypted content is not supported/i.test(message)) return also({ encryption: true });
      if (/encrypted.content|required (following|'reasoning') item|item with id/i.test(message)) {
        return also({ reasoning: withIdsOf(request, refused.reasoning) });
      }
      if (status === 400 && /max_output_tokens/.test(message)) return also({ limit: true });
      // OPENAI_BASE_URL often names a server that has only Chat Completions.
      if ([404, 405, 501].includes(status) && !hasAnswered && !isVendor(target.endpoint)) {
        return (await import("./chat.ts")).chatWire(target);
      }
    },
  };
}

function functionTool({ name, description, inputSchema }: ToolSpec): Api.Tool {
  return { type: "function", name, description, parameters: { properties: {}, ...inputSchema }, strict: false };
}

function searchTool({ allowedDomains }: NonNullable<ModelRequest["webSearch"]>): Api.Tool {
  return { type: "web_search", filters: allowedDomains?.length ? { allowed_domains: allowedDomains } : undefined };
}

function contentPart(block: Content): Api.ResponseInputText | Api.ResponseInputImage {
  if (block.type === "text") return { type: "input_text", text: block.text };
  return { type: "input_image", image_url: dataUrl(block), detail: "auto" };
}

function resultItem({ callId, content }: ToolMessage): Api.ResponseInputItem {
  const output = content.some(({ type }) => type === "image") ? content.map(contentPart) : textOf(content);
  return { type: "function_call_output", call_id: callId, output };
}

function replyItem(block: ReplyBlock, origin: string): Api.ResponseInputItem | undefined {
  switch (block.type) {
    case "text":
      return { role: "assistant", content: block.text, ...unseal<Pick<Api.EasyInputMessage, "phase">>(block, origin) };
    case "thinking":
      return unseal<Api.ResponseReasoningItem>(block, origin);
    case "call":
      return {
        type: "function_call",
        call_id: block.id,
        name: safeName(block.name),
        arguments: JSON.stringify(block.input),
      };
  }
}

function read(event: Api.ResponseStreamEvent, draft: Draft, target: Target): boolean | void {
  switch (event.type) {
    case "response.output_text.delta":
    case "response.refusal.delta":
      return draft.write("text", event.delta);
    case "response.reasoning_summary_text.delta":
    case "response.reasoning_text.delta":
      return draft.write("thinking", event.delta);
    case "response.reasoning_summary_part.added":
      return draft.write("thinking", event.summary_index > 0 ? "\n\n" : "");
    case "response.output_item.done":
      return endItem(event.item, draft);
    case "response.failed":
      throw refusal(target.endpoint, JSON.stringify(event.response.error ?? {}));
    case "response.completed":
    case "response.incomplete": {
      const { usage, incomplete_details } = event.response;
      const { cached_tokens: cacheRead = 0, cache_write_tokens: cacheWrite = 0 } = usage?.input_tokens_details ?? {};
      const input = (usage?.input_tokens ?? 0) - cacheRead - cacheWrite;
      draft.usage = { input, output: usage?.output_tokens ?? 0, cacheRead, cacheWrite };
      const cut = incomplete_details?.reason === "content_filter" ? "refusal" : "length";
      draft.stop = event.type === "response.completed" ? "end" : cut;
      return true;
    }
  }
}

function endItem(item: Api.ResponseOutputItem, draft: Draft): void {
  switch (item.type) {
    case "function_call":
      return draft.call(item.call_id, item.name, item.arguments);
    case "message":
      for (const note of item.content.flatMap((part) => part.type === "output_text" ? part.annotations ?? [] : [])) {
        if (note.type === "url_citation") draft.sources.set(note.url, note.title);
      }
      return draft.seal("text", item.phase ? { phase: item.phase } : undefined);
    case "reasoning": {
      const { status: _status, ...reasoning } = item;
      return draft.seal("thinking", item.encrypted_content ? reasoning : undefined);
    }
    case "web_search_call":
      draft.searches++;
  }
}
