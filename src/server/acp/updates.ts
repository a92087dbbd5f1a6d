/** A session's events as the Agent Client Protocol's updates. */
import type { SessionUpdate, ToolCall, ToolCallContent, ToolKind } from "@agentclientprotocol/sdk";
import { parsePatch } from "diff";
import { resolve } from "node:path";
import { oneLine } from "../../platform/text.ts";
import type { SessionInfo } from "../../protocol/client.ts";
import type { Event } from "../../protocol/event.ts";
import { type Display, type JsonObject, type Message, textOf } from "../../protocol/message.ts";
import { promptTokens } from "../../protocol/model.ts";

const KINDS: Record<string, ToolKind> = {
  Read: "read",
  Write: "edit",
  Edit: "edit",
  Bash: "execute",
  Grep: "search",
  Glob: "search",
  WebFetch: "fetch",
  WebSearch: "fetch",
  TodoWrite: "think",
  Agent: "think",
  ExitPlanMode: "switch_mode",
};

/** A translator for one session. It remembers which calls the editor knows, and whether a reply was streamed. */
export function translator(info: () => SessionInfo): (event: Event, replaying?: boolean) => SessionUpdate[] {
  const announced = new Set<string>();
  let streamed = false;

  function aboutCall(call: ToolCall): SessionUpdate {
    const sessionUpdate = announced.has(call.toolCallId) ? "tool_call_update" : "tool_call";
    announced.add(call.toolCallId);
    return { sessionUpdate, ...call } as SessionUpdate;
  }

  function aboutMessage(message: Message, replaying: boolean): SessionUpdate[] {
    const { cwd } = info();
    if (message.role === "user") return replaying ? [chunk("user_message_chunk", textOf(message.content))] : [];
    if (message.role === "note") return [];
    if (message.role === "assistant") {
      return message.content.flatMap((block) => {
        if (block.type !== "call") return streamed ? [] : [words(block.type, block.text)];
        if (announced.has(block.id)) return [];
        return [aboutCall({ ...toolCall(block.id, block.name, "", block.input, cwd), status: "pending" })];
      });
    }
    const { callId, name, title, isError, display, content } = message;
    const shown = contentOf(display ?? { kind: "text", text: textOf(content) }, cwd);
    const call = toolCall(callId, name, title ?? "", undefined, cwd);
    const update = aboutCall({ ...call, status: isError ? "failed" : "completed", content: shown });
    announced.delete(callId);
    return [update];
  }

  return (event, replaying = false) => {
    switch (event.type) {
      case "request":
        streamed = false;
        return [];
      case "delta":
        streamed = true;
        return [words(event.kind, event.text)];
      case "message":
        return aboutMessage(event.message, replaying);
      case "tool_start": {
        const call = toolCall(event.callId, event.name, event.title, event.input, info().cwd);
        return [aboutCall({ ...call, status: "in_progress" })];
      }
      case "todos": {
        const entries = event.todos.map(({ content, status }) => ({ content, status, priority: "medium" as const }));
        return [{ sessionUpdate: "plan", entries }];
      }
      case "configured":
        return [{ sessionUpdate: "current_mode_update", currentModeId: event.mode }];
      case "step":
        if (event.purpose !== "step") return [];
        return [{ sessionUpdate: "usage_update", used: promptTokens(event.usage), size: info().window }];
      case "notice":
        return event.level === "warning" && !replaying ? [words("thinking", `\n${event.text}\n`)] : [];
      case "retry":
        return [words("thinking", `\n${event.reason} Trying again.\n`)];
      default:
        return [];
    }
  };
}

export function words(kind: "text" | "thinking", text: string): SessionUpdate {
  return chunk(kind === "text" ? "agent_message_chunk" : "agent_thought_chunk", text);
}

function chunk(
  sessionUpdate: `${"user_message" | "agent_message" | "agent_thought"}_chunk`,
  text: string,
): SessionUpdate {
  return { sessionUpdate, content: { type: "text", text } };
}

export function toolCall(
  id: string,
  name: string,
  title: string,
  input: JsonObject | undefined,
  cwd: string,
): ToolCall {
  const path = input?.file_path;
  return {
    toolCallId: id,
    title: oneLine(`${name} ${title}`, 200),
    kind: Object.hasOwn(KINDS, name) ? KINDS[name] : "other",
    rawInput: input,
    locations: typeof path === "string" ? [{ path: resolve(cwd, path) }] : undefined,
  };
}

/** The protocol wants the text before and after, so each hunk of a patch becomes one diff. */
export function contentOf(display: Display, cwd: string): ToolCallContent[] {
  if (display.kind === "text") return [{ type: "content", content: { type: "text", text: display.text } }];
  return parsePatch(display.patch).flatMap(({ hunks }) => hunks).map(({ lines }) => {
    const side = (mark: string): string =>
      lines.filter((line) => line[0] === " " || line[0] === mark).map((line) => `${line.slice(1)}\n`).join("");
    return { type: "diff", path: resolve(cwd, display.path), oldText: side("-") || null, newText: side("+") };
  });
}
