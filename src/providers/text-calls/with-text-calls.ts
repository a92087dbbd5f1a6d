import { type Call, callsOf, type SentMessage, shortId, textOf } from "../../protocol/message.ts";
import type { Model, ModelRequest, Progress, Reply } from "../../protocol/model.ts";
import { ProviderError } from "../failures.ts";
import type { Target } from "../target.ts";
import { toolMeant } from "../toolbox/repair-name.ts";
import { AnswerReader } from "./answer-reader.ts";
import { textRequests } from "./as-text.ts";
import { findCalls } from "./find-calls.ts";
import { MarkupFilter } from "./markup-filter.ts";

/** How Ollama, vLLM and llama.cpp say that a model, or the way it is served, takes no tools. */
const NO_TOOL_SUPPORT = /does not support tools|enable-auto-tool-choice|tools param requires --jinja/i;

/** A model whose calls count even when it writes them as text. If it has no tool support, that is the only way it calls. */
export function withTextCalls(model: Model, target: Target): Model {
  const asText = textRequests();
  let hasTools = target.tools !== false;
  let wasEmpty = false;
  return {
    id: model.id,
    window: model.window,
    async complete(request, signal, onProgress = (): void => {}): Promise<Reply> {
      const ask = (sent: ModelRequest): Promise<Reply> => askAndRecover(model, sent, request, signal, onProgress);
      if (request.tools.length === 0) return model.complete(request, signal, onProgress);
      if (!hasTools) return ask(asText(request));
      let reply: Reply;
      try {
        reply = await ask(request);
      } catch (error) {
        if (!(error instanceof ProviderError) || !NO_TOOL_SUPPORT.test(error.message)) throw error;
        hasTools = false;
        return ask(asText(request));
      }
      // Ollama swallows a call that has a wrong name or broken JSON. In text, the model cannot write either. A reply
      // that holds only thoughts is first left to the loop's nudge, which keeps the server's cache.
      const isEmpty = reply.stop === "end" && reply.usage.output > 1 &&
        reply.content.length === thoughtsOf(reply).length;
      const isSwallowed = target.endpoint.kind === "ollama" && isEmpty && (wasEmpty || reply.content.length === 0);
      wasEmpty = isEmpty;
      return isSwallowed ? withSpendOf(reply, await ask(asText(request))) : reply;
    },
  };
}

async function askAndRecover(
  model: Model,
  sent: ModelRequest,
  request: ModelRequest,
  signal: AbortSignal,
  onProgress: (progress: Progress) => void,
): Promise<Reply> {
  const start = (): [
    MarkupFilter,
    AnswerReader | undefined,
  ] => [new MarkupFilter(), sent.replySchema && new AnswerReader()];
  const show = (text: string): void => void (text && onProgress({ type: "delta", kind: "text", text }));
  let [filter, reader] = start();
  const reply = await model.complete(sent, signal, (progress) => {
    if (progress.type === "retry") [filter, reader] = start();
    if (progress.type !== "delta" || progress.kind !== "text") return onProgress(progress);
    const answered = reader?.read(progress.text) ?? "";
    show(reader?.answer === undefined ? filter.pass(progress.text) : answered);
  });
  if (reader?.answer !== undefined) {
    return { ...reply, content: [...thoughtsOf(reply), { type: "text", text: reader.answer }] };
  }
  const recovered = withWrittenCalls(reply, request);
  if (!recovered) show(filter.held);
  return recovered ?? reply;
}

function thoughtsOf({ content }: Reply): Extract<Reply["content"][number], { type: "thinking" }>[] {
  return content.filter((block) => block.type === "thinking");
}

function withWrittenCalls(reply: Reply, { tools, messages }: ModelRequest): Reply | undefined {
  if (callsOf(reply).length > 0) return undefined;
  const thoughts = thoughtsOf(reply);
  const text = textOf(reply.content, "");
  // A reasoning model sometimes makes its call without ever leaving its thoughts.
  const source = text.trim() || reply.stop !== "end" ? text : thoughts.at(-1)?.text ?? "";
  const found = findCalls(
    source,
    (name) => toolMeant(name, tools) !== undefined,
    (passage) => isInResult(passage, messages),
  );
  if (!found) return undefined;
  const calls = found.calls.map((call): Call => ({ type: "call", id: `call_${shortId()}`, ...call }));
  const words = source === text && found.lead ? [{ type: "text" as const, text: found.lead }] : [];
  return { ...reply, content: [...thoughts, ...words, ...calls] };
}

/** A model that repeats a file or a page makes no call by that. Read numbers its lines, so each is looked for alone. */
function isInResult(passage: string, messages: readonly SentMessage[]): boolean {
  const lines = passage.split("\n").map((line) => line.trim());
  const holdsAll = (text: string): boolean => {
    let from = 0;
    return lines.every((line) => (from = text.indexOf(line, from)) >= 0);
  };
  return messages.some((message) => message.role === "tool" && holdsAll(textOf(message.content)));
}

/** The prompt's size stays that of the second try, since it is how the session measures its context. */
function withSpendOf(lost: Reply, reply: Reply): Reply {
  const usage = { ...reply.usage, output: reply.usage.output + lost.usage.output };
  return { ...reply, usage, costUsd: reply.costUsd && reply.costUsd + (lost.costUsd ?? 0) };
}
