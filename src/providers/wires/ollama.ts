import { isObject } from "../../protocol/json.ts";
import { type AssistantMessage, callsOf, type Content, type JsonObject, textOf } from "../../protocol/message.ts";
import type { Effort, ModelRequest, ToolSpec } from "../../protocol/model.ts";
import { UNPARSED_CALL } from "../failures.ts";
import { lookUp } from "../http.ts";
import { idOf, type Target } from "../target.ts";
import type { Draft } from "./draft.ts";
import { flatSchema } from "./flat-schema.ts";
import { historyWriter, jsonItems } from "./history.ts";
import { textWriter } from "./think-tags.ts";
import { BRIDGE, ROLES_OUT_OF_ORDER, type Wire, wordsOf, writeBody } from "./wire.ts";

/** A model that babbles would otherwise fill its whole window. */
const DEFAULT_MAX_OUTPUT = 16_384;

/** From this version on, a model no longer hangs after its parser has failed. */
const RECOVERS_FROM = ">=0.32.15";

interface Line {
  message?: {
    content?: string;
    thinking?: string;
    tool_calls?: { id?: string; function: { name: string; arguments?: unknown } }[];
  };
  done?: boolean;
  done_reason?: string;
  prompt_eval_count?: number;
  eval_count?: number;
}

const flattened = new WeakMap<JsonObject, JsonObject>();

/** Ollama's own route: the only one on which the window can be set, and silent truncation refused. */
export function ollamaWire(target: Target, bridged: boolean = false): Wire<Line> {
  const { endpoint, model, vision } = target;
  const said = (content: readonly Content[]): JsonObject => {
    const images = vision === false ? [] : content.flatMap((block) => block.type === "image" ? [block.data] : []);
    return { content: wordsOf(content, vision), images: images.length > 0 ? images : undefined };
  };
  const history = historyWriter({
    user: ({ content }, afterResults) =>
      jsonItems<object>(...bridged && afterResults ? [BRIDGE] : [], { role: "user", ...said(content) }),
    assistant: (message) => jsonItems(assistantTurn(message, idOf(target))),
    results: (messages) =>
      jsonItems(...messages.map(({ name, callId, content }) => ({
        role: "tool",
        tool_name: name,
        tool_call_id: callId,
        ...said(content),
      }))),
  });
  return {
    path: "/api/chat",
    framing: "lines",
    reader,
    body(request): string {
      const { options: _options, ...extra } = endpoint.extraBody ?? {};
      const tools = request.tools.length > 0 ? request.tools.map(toolOf) : undefined;
      const fixed = { ...extra, model, stream: true, truncate: false, shift: false, tools };
      const first = request.system ? [jsonItems({ role: "system", content: request.system })] : [];
      return writeBody(fixed, "messages", [...first, ...history(request.messages)], limits(target, request));
    },
    async without({ message }): Promise<Wire | undefined> {
      if (!bridged && ROLES_OUT_OF_ORDER.test(message)) return ollamaWire(target, true);
      if (UNPARSED_CALL.test(message)) await unloadIfStuck(target).catch(() => {});
    },
  };
}

/** The window is the same on every request, since another one would reload the model and lose its cache. */
function limits(target: Target, { effort, replySchema, maxOutputTokens = Infinity }: ModelRequest): JsonObject {
  const own = target.endpoint.extraBody?.options;
  const num_predict = Math.min(maxOutputTokens, target.maxOutput ?? DEFAULT_MAX_OUTPUT);
  return {
    think: target.thinking && effort ? thinkLevel(target.model, effort) : undefined,
    format: replySchema,
    options: { ...isObject(own) && own, num_ctx: target.window, num_predict },
  };
}

/** gpt-oss obeys only levels. Other models think or do not. */
function thinkLevel(model: string, effort: Effort): string | boolean {
  if (!model.includes("gpt-oss")) return effort !== "low";
  return effort === "low" || effort === "medium" ? effort : "high";
}

function toolOf({ name, description, inputSchema }: ToolSpec): JsonObject {
  const parameters = flattened.getOrInsertComputed(inputSchema, flatSchema);
  return { type: "function", function: { name, description, parameters } };
}

function assistantTurn(message: AssistantMessage, id: string): JsonObject {
  const thoughts = message.model === id ? message.content.filter((block) => block.type === "thinking") : [];
  const calls = callsOf(message).map(({ id, name, input }) => ({ id, function: { name, arguments: input } }));
  return {
    role: "assistant",
    content: textOf(message.content, ""),
    thinking: thoughts.map(({ text }) => text).join("") || undefined,
    tool_calls: calls.length > 0 ? calls : undefined,
  };
}

function reader(draft: Draft): (line: Line) => boolean {
  const text = textWriter(draft);
  return ({ message, done, done_reason, prompt_eval_count = 0, eval_count = 0 }) => {
    draft.write("thinking", message?.thinking);
    text.write(message?.content);
    message?.tool_calls?.forEach((call) => draft.call(call.id, call.function.name, call.function.arguments));
    if (!done) return false;
    text.end();
    draft.usage = { input: prompt_eval_count, output: eval_count, cacheRead: 0, cacheWrite: 0 };
    draft.stop = done_reason === "length" ? "length" : "end";
    return true;
  };
}

async function unloadIfStuck({ endpoint, model }: Target): Promise<void> {
  const { version } = await lookUp<{ version: string }>(endpoint, "/api/version");
  if (!Bun.semver.satisfies(version, RECOVERS_FROM)) await lookUp(endpoint, "/api/generate", { model, keep_alive: 0 });
}
