import { type Call, callsOf, shortId, textOf } from "../../protocol/message.ts";
import type { Model, ModelRequest, Progress, Reply, ToolSpec } from "../../protocol/model.ts";
import { ProviderError } from "../failures.ts";
import { toolMeant } from "../toolbox/repair-name.ts";
import { textRequests } from "./as-text.ts";
import { findCalls } from "./find-calls.ts";
import { MarkupFilter } from "./markup-filter.ts";

/** How Ollama, vLLM and llama.cpp say that a model, or the way it is served, takes no tools. */
const NO_TOOL_SUPPORT = /does not support tools|enable-auto-tool-choice|tools param requires --jinja/i;

/** A model whose calls count even when it writes them as text. Without `hasTools`, text is the only way that it calls. */
export function withTextCalls(model: Model, hasTools: boolean): Model {
  let rewrite = hasTools ? undefined : textRequests();

  async function ask(
    request: ModelRequest,
    signal: AbortSignal,
    onProgress?: (progress: Progress) => void,
  ): Promise<Reply> {
    if (rewrite) return model.complete(rewrite(request), signal, onProgress);
    try {
      return await model.complete(request, signal, onProgress);
    } catch (error) {
      if (!(error instanceof ProviderError) || !NO_TOOL_SUPPORT.test(error.message)) throw error;
      rewrite ??= textRequests();
      return ask(request, signal, onProgress);
    }
  }

  return {
    id: model.id,
    window: model.window,
    async complete(request, signal, onProgress): Promise<Reply> {
      const { purpose, tools } = request;
      if (tools.length === 0 || (purpose !== "step" && purpose !== "subagent")) return ask(request, signal, onProgress);
      let filter = new MarkupFilter();
      const show = (text: string): void => void (text && onProgress?.({ type: "delta", kind: "text", text }));
      const reply = await ask(request, signal, (progress) => {
        if (progress.type === "delta" && progress.kind === "text") return show(filter.pass(progress.text));
        if (progress.type === "retry") filter = new MarkupFilter();
        onProgress?.(progress);
      });
      const recovered = withWrittenCalls(reply, tools);
      if (!recovered) show(filter.held);
      return recovered ?? reply;
    },
  };
}

function withWrittenCalls(reply: Reply, tools: readonly ToolSpec[]): Reply | undefined {
  if (callsOf(reply).length > 0) return undefined;
  const isTool = (name: string): boolean => toolMeant(name, tools) !== undefined;
  const thoughts = reply.content.filter((block) => block.type === "thinking");
  const text = textOf(reply.content, "");
  // A reasoning model sometimes makes its call without ever leaving its thoughts.
  const source = text.trim() || reply.stop !== "end" ? text : thoughts.at(-1)?.text ?? "";
  const found = findCalls(source, isTool);
  if (!found) return undefined;
  const calls = found.calls.map((call): Call => ({ type: "call", id: `call_${shortId()}`, ...call }));
  const words = source === text && found.lead ? [{ type: "text" as const, text: found.lead }] : [];
  return { ...reply, content: [...thoughts, ...words, ...calls] };
}
